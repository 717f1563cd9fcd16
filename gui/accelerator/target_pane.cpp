#include "gui/accelerator/target_pane.h"

#include <QLineEdit>
#include <QPushButton>

#include "engine/simulate/simulate.h"
#include "engine/simulate/target_file.h"
#include "gui/accelerator/settings_form.h"
#include "gui/accelerator/simulation_feed.h"
#include "gui/accelerator/target_choice.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"
#include "gui/widgets/layouts.h"
#include "gui/widgets/line_label.h"
#include "gui/window/file_dialogs.h"

namespace layerscope::gui {
namespace {

QString pin_text(const Simulation& simulation, const SimulatedLayer& layer) {
  if (simulation.build) return QString("%1x%2").arg(layer.folding.pe).arg(layer.folding.simd);
  return QString("%1x%2x%3").arg(layer.partitions.rows).arg(layer.partitions.columns).arg(layer.partitions.reducing);
}

}  // namespace

TargetPane::TargetPane(Workbench& workbench)
    : SimulationPane(workbench),
      form_(new SettingsForm(
          [this](const std::string& text) { edit([&](Target& target) { assign_setting(target, text); }); })),
      pin_title_(new LineLabel),
      pin_(named<QLineEdit>("Pin",
                            "Fixes the selected layers: partition rows x columns x reducing, as in 4x4x2, or on an "
                            "FPGA PE x SIMD, as in 16x3. Empty chooses automatically.")) {
  const auto button = [this](const QString& text, const QString& name, const QString& help,
                             void (TargetPane::*action)()) {
    auto* made = named<QPushButton>(name, help);
    made->setText(text);
    connect(made, &QPushButton::clicked, this, action);
    return made;
  };
  connect(pin_, &QLineEdit::editingFinished, this, &TargetPane::pin_selected);
  pin_->setMaximumWidth(pin_->fontMetrics().horizontalAdvance("chosen: 32x32x128") + 12);

  QVBoxLayout* column = pane_column(this);
  column->addLayout(
      row_of({new TargetChoice(workbench, "Target preset"), nullptr,
              button("Open…", "Open target", "A JSON target or a SCALE-Sim configuration", &TargetPane::open_file),
              button("Save…", "Save target", "As JSON, with its pins", &TargetPane::save_file)}));
  column->addLayout(row_of({pin_title_, pin_}));
  column->addWidget(scrolling(form_), 1);
}

void TargetPane::show_simulation(const std::shared_ptr<const Simulation>& simulation) {
  show_settings();
  const int chosen = chosen_layer(*simulation);
  const auto* array = std::get_if<CoreArray>(&simulation->target.design);
  const bool can_pin = simulation->build || (array != nullptr && array->partitioning);
  pin_->setEnabled(can_pin && chosen >= 0);
  pin_->setVisible(can_pin);
  pin_title_->setVisible(can_pin);
  if (!pin_->isEnabled()) {
    pin_title_->show_text("Select a layer to pin it");
    pin_->clear();
    pin_->setPlaceholderText({});
    return;
  }
  const SimulatedLayer& layer = simulation->layers[chosen];
  pin_title_->show_text((simulation->build ? "Pin the folding of " : "Pin the partitions of ") + from_utf8(layer.name));
  pin_->setText(layer.is_pinned() ? pin_text(*simulation, layer) : QString());
  pin_->setPlaceholderText(layer.is_pinned() ? QString() : "chosen: " + pin_text(*simulation, layer));
}

/// A target that no layer fits can still be edited.
void TargetPane::show_nothing(const QString& /*why*/) {
  show_settings();
  pin_->hide();
  pin_title_->hide();
}

void TargetPane::show_settings() {
  try {
    form_->show_target(open_target(target_text(workbench())));
    form_->show();
  } catch (const Error&) {
    form_->hide();  // The other panes say why it does not open.
  }
}

void TargetPane::edit(const std::function<void(Target&)>& change) {
  workbench().attempt([&] {
    Target target = open_target(target_text(workbench()));
    change(target);
    check_target(target);
    // A setting or pin that some layer cannot fit is refused here, while the old one still shows.
    if (const auto& shown = workbench().simulation()) simulate(workloads_of(*shown), target);
    workbench().set_target(from_utf8(to_json(target)));
  });
  refresh();
}

void TargetPane::pin_selected() {
  const std::shared_ptr<const Simulation> simulation = workbench().simulation();
  if (!simulation || !pin_->isModified()) return;
  const std::string counts = pin_->text().trimmed().replace(QChar(u'×'), 'x').toStdString();
  edit([&](Target& target) {
    for (const int index : workbench().selection()) {
      const SimulatedLayer& layer = simulation->layers.at(index);
      counts.empty() ? unpin(target, layer.pin) : assign_pin(target, layer.name + '=' + counts);
    }
  });
}

void TargetPane::open_file() {
  const QString path = QFileDialog::getOpenFileName(this, "Open a target", {}, "Targets (*.json *.cfg);;All files (*)");
  if (path.isEmpty()) return;
  workbench().attempt([&] {
    open_target(path.toStdString());
    workbench().set_target(path);
  });
}

void TargetPane::save_file() {
  const QString path = ask_save_path(this, "Save the target", "target", "Target (*.json)");
  if (path.isEmpty()) return;
  workbench().attempt([&] {
    save_target(open_target(target_text(workbench())), to_path(path));
    workbench().set_target(path);
  });
}

}  // namespace layerscope::gui
