#include "gui/window/export_report.h"

#include "engine/report/report.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/window/file_dialogs.h"

namespace layerscope::gui {
namespace {

Report live_report(const Snapshot& snapshot) {
  Report report = make_report(*snapshot.plan, snapshot.timings, snapshot.sqnr_db);
  report.method = concatenate("the last ", snapshot.timings.total.runs, " live runs",
                              snapshot.timings_provisional ? ", while warming up or beside background work" : "");
  report.source = snapshot.input ? snapshot.source.name : "seeded noise";
  report.output_sqnr_db = output_sqnr_db(snapshot);
  for (const ClassScore& entry : snapshot.top) report.top.push_back({entry.index, entry.label, entry.score});
  return report;
}

}  // namespace

void export_report(Workbench& workbench, Job& job, QWidget* parent) {
  QFileDialog* dialog = make_save_dialog(parent, "Export a report", from_utf8(workbench.snapshot().model->name),
                                         {"Web page (*.html)", "JSON (*.json)"});
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, [&workbench, &job](const QString& path) {
    const auto write = [snapshot = workbench.snapshot(), simulation = workbench.simulation(), path](const Progress&) {
      Report report = live_report(snapshot);
      if (simulation) report.simulation = *simulation;
      write_report(report, to_path(path));
      return path;
    };
    job.start("Writing the report", write, [&workbench](const QString& file) {
      emit workbench.message(Tone::Good, "Exported the report to " + file);
    });
  });
  dialog->open();
}

}  // namespace layerscope::gui
