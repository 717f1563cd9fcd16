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

SimulationFeed::SimulationFeed(Workbench& workbench)
    : QObject(&workbench), workbench_(workbench), job_(workbench.jobs(), Job::Scope::AnyModel) {
  connect(&workbench, &Workbench::plan_changed, this, &SimulationFeed::simulate_again);
  connect(&workbench, &Workbench::target_changed, this, &SimulationFeed::simulate_again);
  connect(&job_, &Job::changed, this, [this] {
    if (is_awaited_ && !job_.running()) publish({}, "The simulation was cancelled. Change a precision or the target.");
  });
  simulate_again();
}

void SimulationFeed::simulate_again() {
  const std::shared_ptr<const Plan> plan = workbench_.snapshot().plan;
  if (!plan) return publish({}, "Open a model to see what it costs on an accelerator.");
  using Outcome = std::pair<std::shared_ptr<const Simulation>, QString>;
  const auto work = [plan, target = target_text(workbench_)](const Progress&) -> Outcome {
    try {
      return {std::make_shared<Simulation>(simulate(*plan, open_target(target))), {}};
    } catch (const Error& error) {
      return {nullptr, cause_of(error)};
    }
  };
  is_awaited_ = true;
  job_.start("Simulating", work, [this](const Outcome& outcome) { publish(outcome.first, outcome.second); });
  if (workbench_.simulation()) return;
  refusal_ = "Simulating…";
  emit changed();
}

void SimulationFeed::publish(std::shared_ptr<const Simulation> simulation, const QString& refusal) {
  is_awaited_ = false;
  refusal_ = refusal;
  workbench_.set_simulation(std::move(simulation));
  emit changed();
}

std::string target_text(const Workbench& workbench) {
  return workbench.target().isEmpty() ? kDefaultTarget : workbench.target().toStdString();
}

}  // namespace layerscope::gui
