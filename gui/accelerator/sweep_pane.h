#pragma once

#include "engine/simulate/sweep.h"
#include "gui/accelerator/simulation_pane.h"
#include "gui/state/job.h"

class QComboBox;

namespace layerscope::gui {

class XyChart;

/// The frame rate over two settings of the target. A click on a point makes it the target.
class SweepPane : public SimulationPane {
 public:
  explicit SweepPane(Workbench& workbench);

 private:
  void show_simulation(const std::shared_ptr<const Simulation>& simulation) override;
  void show_nothing(const QString& why) override;
  void offer_settings(Target target);
  void start_sweep();
  void show_points(Target target, const std::vector<SweepAxis>& axes, const std::vector<SweepPoint>& points);

  QComboBox* along_;
  QComboBox* lines_;
  XyChart* chart_;
  Job job_;
  std::shared_ptr<const Simulation> swept_;
  size_t kind_ = std::variant_npos;
};

}  // namespace layerscope::gui
