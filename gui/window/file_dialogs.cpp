#include "gui/window/file_dialogs.h"

#include <QRegularExpression>
#include <memory>

namespace layerscope::gui {

QFileDialog* make_save_dialog(QWidget* parent, const QString& title, const QString& stem, const QStringList& kinds) {
  auto* dialog = new QFileDialog(parent, title);
  dialog->setOption(QFileDialog::DontUseNativeDialog);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters(kinds);
  // Without dots, so that the dialog sees no ending in a name such as resnet18.a1_in1k.
  const QString plain_stem = QFileInfo(stem).fileName().remove(QRegularExpression(R"(\.onnx$)")).replace('.', '-');
  const auto follow_kind = [dialog, plain_stem](const QString& kind) {
    const QString ending = QRegularExpression(R"(\*\.([\w.]+))").match(kind).captured(1);
    const QString typed = QFileInfo(dialog->selectedFiles().value(0)).baseName();
    const bool has_name = !dialog->defaultSuffix().isEmpty() && !typed.isEmpty();
    dialog->setDefaultSuffix(ending);
    dialog->selectFile((has_name ? typed : plain_stem) + '.' + ending);
  };
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, follow_kind);
  follow_kind(kinds.front());
  return dialog;
}

QString ask_save_path(QWidget* parent, const QString& title, const QString& stem, const QString& kind) {
  const std::unique_ptr<QFileDialog> dialog(make_save_dialog(parent, title, stem, {kind}));
  return dialog->exec() == QDialog::Accepted ? dialog->selectedFiles().value(0) : QString();
}

}  // namespace layerscope::gui
