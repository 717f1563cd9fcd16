#include "gui/accelerator/simulation_feed.h"

#include "engine/simulate/simulate.h"
#include "engine/simulate/target_file.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"

namespace layerscope::gui {

SimulationFeed& SimulationFeed::of(Workbench& workbench) {
  auto* feed = workbench.findChild<SimulationFeed*>();
  return feed != nullptr ? *feed : *new SimulationFeed(workbench);
}

SimulationFeed::SimulationFeed(Workbench& workbench) : QObject(&workbench), workbench_(workbench) {
  connect(&workbench, &Workbench::plan_changed, this, &SimulationFeed::simulate_again);
  connect(&workbench, &Workbench::target_changed, this, &SimulationFeed::simulate_again);
  simulate_again();
}

void SimulationFeed::simulate_again() {
  std::shared_ptr<const Simulation> simulation;
  refusal_ = "Open a model to see what it costs on an accelerator.";
  try {
    const Target target = open_target(target_text(workbench_));
    if (const auto& plan = workbench_.snapshot().plan)
      simulation = std::make_shared<Simulation>(simulate(*plan, target));
  } catch (const Error& error) {
    refusal_ = cause_of(error);
  }
  workbench_.set_simulation(std::move(simulation));
  emit changed();
}

std::string target_text(const Workbench& workbench) {
  return workbench.target().isEmpty() ? kDefaultTarget : workbench.target().toStdString();
}

}  // namespace layerscope::gui
