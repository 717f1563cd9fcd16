#include "gui/window/export_model.h"

#include "engine/workflow/export_model.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/window/file_dialogs.h"

namespace layerscope::gui {
namespace {

void start_model_export(Workbench& workbench, Job& job, const std::filesystem::path& path,
                        std::optional<OnnxDialect> dialect) {
  check_export_path(workbench.model_options(), path);
  const auto write = [setup = workbench.settled_setup(), path, dialect](const Progress&) {
    return export_onnx(*setup.model, setup.recipe, path, dialect);
  };
  job.start("Exporting the model", write, [&workbench, path](const ExportSummary& summary) {
    std::string text = describe_export(summary, path) + '.';
    for (const std::string& note : summary.notes) text += ' ' + note;
    emit workbench.message(summary.notes.empty() ? Tone::Good : Tone::Warning, from_utf8(text));
  });
}

}  // namespace

void export_model(Workbench& workbench, Job& job, QWidget* parent) {
  const QString qonnx = "QONNX (*.onnx)";
  QFileDialog* dialog =
      make_save_dialog(parent, "Export the model", from_utf8(workbench.snapshot().model->name + "-export"),
                       {"ONNX, or QONNX for 1 bit (*.onnx)", qonnx});
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, [&workbench, &job, dialog, qonnx](const QString& path) {
    const auto dialect = dialog->selectedNameFilter() == qonnx ? std::optional(OnnxDialect::Qonnx) : std::nullopt;
    workbench.attempt([&] { start_model_export(workbench, job, to_path(path), dialect); });
  });
  dialog->open();
}

}  // namespace layerscope::gui
