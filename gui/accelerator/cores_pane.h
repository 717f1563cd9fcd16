#pragma once

#include "gui/accelerator/simulation_pane.h"

class QCheckBox;
class QLabel;

namespace layerscope::gui {

class HeatMap;
class LineLabel;
class XyChart;

/// The verdict, a heat map of the cores, and each layer's utilisation.
class CoresPane : public SimulationPane {
 public:
  explicit CoresPane(Workbench& workbench);

 private:
  void show_simulation(const std::shared_ptr<const Simulation>& simulation) override;
  void show_nothing(const QString& why) override;

  QLabel* verdict_;
  QCheckBox* whole_;
  LineLabel* caption_;
  HeatMap* map_;
  XyChart* layers_;
};

}  // namespace layerscope::gui
