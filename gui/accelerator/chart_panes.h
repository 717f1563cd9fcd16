#pragma once

#include "gui/accelerator/simulation_pane.h"

namespace layerscope::gui {

class BoxChart;
class XyChart;

/// A pane that is one chart of boxes, in which a click selects a layer.
class BoxPane : public SimulationPane {
 protected:
  BoxPane(Workbench& workbench, const QString& name);
  void show_nothing(const QString& why) override;
  BoxChart& chart() const { return *chart_; }

 private:
  BoxChart* chart_;
};

/// What the cores do over one run, above when DDR is busy.
class ArrayTimelinePane : public BoxPane {
 public:
  explicit ArrayTimelinePane(Workbench& workbench) : BoxPane(workbench, "Simulated timeline") {}

 private:
  void show_simulation(const std::shared_ptr<const Simulation>& simulation) override;
};

class EnergyPane : public BoxPane {
 public:
  explicit EnergyPane(Workbench& workbench) : BoxPane(workbench, "Simulated energy") {}

 private:
  void show_simulation(const std::shared_ptr<const Simulation>& simulation) override;
};

/// Each layer's MAC rate over its MACs for a byte of DDR traffic, under the limits of the array and the bus.
class ArrayRooflinePane : public SimulationPane {
 public:
  explicit ArrayRooflinePane(Workbench& workbench);

 private:
  void show_simulation(const std::shared_ptr<const Simulation>& simulation) override;
  void show_nothing(const QString& why) override;

  XyChart* chart_;
  std::vector<int> layers_;  ///< of the points
};

}  // namespace layerscope::gui
