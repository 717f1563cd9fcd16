#include "gui/window/export_report.h"

#include <QCheckBox>
#include <QGridLayout>

#include "engine/report/report.h"
#include "engine/workflow/profile.h"
#include "engine/workflow/recipe_file.h"
#include "engine/workflow/repeat_command.h"
#include "engine/workflow/report_pictures.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"
#include "gui/window/file_dialogs.h"

namespace layerscope::gui {
namespace {

RunSummary as_run_summary(const Baseline& baseline) {
  RunSummary summary{.name = baseline.name.toStdString(), .row_median_ms = baseline.row_median_ms};
  summary.figures = {{"median_ms", baseline.median_ms},       {"p95_ms", baseline.p95_ms},
                     {"weight_bytes", baseline.weight_bytes}, {"arena_bytes", baseline.arena_bytes},
                     {"cycles", baseline.simulated_cycles},   {"utilization", 100 * baseline.simulated_utilization}};
  std::erase_if(summary.figures, [](const auto& figure) { return figure.second == 0; });  // the baseline lacks it
  if (baseline.sqnr_db) summary.figures["sqnr_db"] = *baseline.sqnr_db;
  return summary;
}

Report live_report(const Workbench& workbench, const std::filesystem::path& path) {
  const Snapshot& snapshot = workbench.snapshot();
  Report report = make_report(*snapshot.plan, snapshot.timings, snapshot.sqnr_db);
  // The model's notes come first. New labels or preprocessing outdate those of the plan's model.
  report.notes.erase(report.notes.begin(), report.notes.begin() + std::ssize(snapshot.plan->model->notes));
  report.notes.insert(report.notes.begin(), snapshot.model->notes.begin(), snapshot.model->notes.end());
  report.method = concatenate("the last ", snapshot.timings.total.runs, " live runs",
                              snapshot.timings_provisional ? ", while warming up or beside background work" : "");
  report.source = snapshot.input ? snapshot.source.name : "seeded noise";
  report.one_run = snapshot.last_work;
  report.output_sqnr_db = output_sqnr_db(snapshot);
  for (const ClassScore& entry : snapshot.top) report.top.push_back({entry.index, entry.label, entry.score});
  if (workbench.simulation()) report.simulation = *workbench.simulation();
  if (const std::optional<Baseline>& pinned = workbench.baseline()) report.baseline = as_run_summary(*pinned);
  const Workbench::Scores* scores = workbench.scores();
  const std::string folder = scores != nullptr ? scores->folder.toStdString() : "";
  if (scores != nullptr) add_accuracy(report, scores->evaluation, folder);
  report.command =
      repeat_command(workbench.model_options(), *snapshot.plan, snapshot.model->preprocessing, snapshot.engine,
                     {workbench.target().toStdString(), folder, snapshot.fuse_blocks, path});
  return report;
}

void start_writing(Workbench& workbench, Job& job, const QString& file, bool with_pictures) {
  const std::shared_ptr<const Frame> frame =
      with_pictures && workbench.snapshot().input ? workbench.snapshot().frame : nullptr;
  const auto write = [figures = live_report(workbench, to_path(file)), setup = workbench.setup(),
                      engine = workbench.engine(), recipe = recipe_beside(to_path(file), *workbench.snapshot().plan),
                      frame, file](const Progress&) {
    Report report = figures;
    if (frame && check_report_path(to_path(file)).shows_pictures)
      report.pictures = report_pictures(setup, engine, *frame);
    if (!recipe.empty()) save_recipe(recipe, *setup.model, setup.recipe);
    write_report(report, to_path(file));
    return recipe.empty() ? file : file + ", and its recipe beside it";
  };
  job.start("Writing the report", write, [&workbench](const QString& written) {
    emit workbench.message(Tone::Good, "Exported the report to " + written);
  });
}

}  // namespace

void export_report(Workbench& workbench, Job& job, QWidget* parent) {
  QStringList kinds;
  for (const ReportFormat& format : report_formats()) {
    kinds << from_utf8(concatenate(format.title, " (*", format.ending, ')'));
  }
  QFileDialog* dialog = make_save_dialog(parent, "Export a report", from_utf8(workbench.snapshot().model->name), kinds);
  dialog->setAttribute(Qt::WA_DeleteOnClose);

  auto* pictures = named<QCheckBox>("Include pictures");
  pictures->setText("Include the current &picture and its feature maps (web page and PDF)");
  pictures->setEnabled(workbench.snapshot().input != nullptr);
  auto* grid = qobject_cast<QGridLayout*>(dialog->layout());
  grid->addWidget(pictures, grid->rowCount(), 0, 1, -1);

  QObject::connect(dialog, &QFileDialog::fileSelected, parent, [&workbench, &job, pictures](const QString& file) {
    start_writing(workbench, job, file, pictures->isChecked());
  });
  dialog->open();
}

}  // namespace layerscope::gui
