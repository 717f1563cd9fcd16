#pragma once

#include <optional>

#include "gui/accelerator/simulation_pane.h"

class QLineEdit;

namespace layerscope::gui {

class LineLabel;
class SettingsForm;

/// Opens, edits and saves the target, and pins the selected layer's partitions or folding.
class TargetPane : public SimulationPane {
 public:
  explicit TargetPane(Workbench& workbench);

 private:
  void show_simulation(const std::shared_ptr<const Simulation>& simulation) override;
  void show_nothing(const QString& why) override;
  void show_settings();
  /// A change that is refused leaves the target as it was.
  void edit(const std::function<void(Target&)>& change);
  void pin_selected();
  void open_file();
  void save_file();

  SettingsForm* form_;
  LineLabel* pin_title_;
  QLineEdit* pin_;
};

}  // namespace layerscope::gui
