#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/report/text.h"
#include "engine/simulate/simulate.h"
#include "engine/simulate/target_file.h"

namespace layerscope::cli {
namespace {

Table cycles_table(const Simulation& simulation) {
  constexpr Table::Align kRight = Table::Align::Right;
  Table table({{"Layer"}, {"Cycles", kRight}, {"Compute cycles", kRight}, {"Utilisation", kRight}, {"Bound by"}});
  for (const SimulatedLayer& layer : simulation.layers) {
    table.add({layer.name, std::to_string(layer.cycles), std::to_string(layer.compute_cycles),
               percent_text(layer.utilization), layer.cycles > 0 ? std::string(to_string(layer.bound)) : ""});
  }
  return table;
}

Table simulation_facts(const Setup& setup, const Simulation& simulation) {
  Table facts = setup_facts(setup);
  facts.add({"Target", to_string(simulation.target)});
  facts.add({"Cycles", std::to_string(simulation.cycles)});
  facts.add({"Utilisation", percent_text(simulation.utilization)});
  facts.add({"Time", milliseconds_text(simulation.milliseconds) + " (simulated, not measured)"});
  return facts;
}

}  // namespace

Output simulate_command(const Call& call, const Progress& progress) {
  const Target target = open_target(call.target);
  const Setup setup = open_setup(call.model, progress);
  const Simulation simulation = simulate(*Planner(setup.model, call.model.engine).plan(setup.recipe), target);
  return {call.json ? json_with_setup(setup, Json::parse(to_json(simulation)))
                    : cycles_table(simulation).text() + '\n' + simulation_facts(setup, simulation).text(),
          setup.model->notes};
}

}  // namespace layerscope::cli
