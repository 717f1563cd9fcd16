#include "gui/accelerator/settings_form.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>

#include "gui/style/text.h"
#include "gui/widgets/layouts.h"

namespace layerscope::gui {

SettingsForm::SettingsForm(std::function<void(const std::string&)> on_edit)
    : on_edit_(std::move(on_edit)), form_(new QFormLayout(this)) {
  form_->setContentsMargins(0, 0, 4, 0);
  form_->setVerticalSpacing(2);
}

QWidget* SettingsForm::make_editor(const Setting& setting) {
  const auto edit = [this, key = std::string(setting.key)](const QString& text) {
    on_edit_(key + '=' + text.toStdString());
  };
  const QString label = from_utf8(setting.label);
  const QString help = from_utf8(setting.help) + (setting.counts_bytes() ? ". In bytes, KiB or MiB" : "");
  if (setting.is_number()) {
    auto* field = named<QLineEdit>(label, help);
    connect(field, &QLineEdit::editingFinished, this, [field, edit] {
      if (field->isModified()) edit(field->text());
    });
    return field;
  }
  auto* box = named<QComboBox>(label, help);
  for (const std::string_view choice : setting.choices()) box->addItem(from_utf8(choice));
  connect(box, &QComboBox::textActivated, this, edit);
  return box;
}

void SettingsForm::show_target(Target target) {
  const std::vector<Setting> settings = settings_of(target);
  if (std::exchange(kind_, target.design.index()) != target.design.index()) {
    while (form_->rowCount() > 0) form_->removeRow(0);
    for (const Setting& setting : settings) form_->addRow(from_utf8(setting.label), make_editor(setting));
  }
  for (int row = 0; row < form_->rowCount(); ++row) {
    const Setting& setting = settings[row];
    QWidget* editor = form_->itemAt(row, QFormLayout::FieldRole)->widget();
    editor->setProperty(setting.is_number() ? "text" : "currentText", from_utf8(setting.text_of(setting.value())));
  }
}

}  // namespace layerscope::gui
