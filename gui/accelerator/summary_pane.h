#pragma once

#include "gui/accelerator/simulation_pane.h"
#include "gui/state/job.h"

class QFormLayout;
class QLabel;
class QPushButton;

namespace layerscope::gui {

/// The figures of the whole network, and the check by the stepped simulator.
class ArraySummaryPane : public SimulationPane {
 public:
  explicit ArraySummaryPane(Workbench& workbench);

 private:
  void show_simulation(const std::shared_ptr<const Simulation>& simulation) override;
  void show_nothing(const QString& why) override;
  void show_facts(const std::vector<std::pair<std::string, std::string>>& facts);
  void step();

  QFormLayout* facts_;
  QPushButton* step_;
  QLabel* stepped_;
  Job job_;
};

}  // namespace layerscope::gui
