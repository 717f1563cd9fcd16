#pragma once

#include "gui/accelerator/simulation_pane.h"

class QLabel;
class QTableView;

namespace layerscope::gui {

class CyclesModel;

/// Each layer's simulated cycles and mapping and, on an FPGA, its resources.
class CyclesPane : public SimulationPane {
 public:
  explicit CyclesPane(Workbench& workbench);

 private:
  void show_simulation(const std::shared_ptr<const Simulation>& simulation) override;
  void show_nothing(const QString& why) override;

  CyclesModel* model_;
  QTableView* table_;
  QLabel* hint_;
  std::shared_ptr<const Simulation> shown_;
  bool following_ = false;  ///< the table is being set to the workbench's selection
};

}  // namespace layerscope::gui
