#include "engine/simulate/simulate.h"

#include <algorithm>
#include <limits>

#include "engine/graph/error.h"
#include "engine/simulate/core_array_model.h"

namespace layerscope {
namespace {

/// Layers run one after another, so each weighs by its cycles.
void add_up(Simulation& simulation) {
  std::vector<double> busy_cycles(static_cast<size_t>(simulation.rows) * simulation.columns);
  double used_cycles = 0;
  for (const SimulatedLayer& layer : simulation.layers) {
    if (layer.cycles > std::numeric_limits<int64_t>::max() - simulation.cycles) {
      refuse("The network needs more cycles than can be counted");
    }
    simulation.cycles += layer.cycles;
    simulation.compute_cycles += layer.compute_cycles;
    std::ranges::transform(simulation.cycles_by, layer.cycles_by, simulation.cycles_by.begin(), std::plus{});
    const auto weight = static_cast<double>(layer.cycles);
    used_cycles += layer.utilization * weight;
    for (size_t core = 0; core < busy_cycles.size(); ++core) busy_cycles[core] += layer.core_busy[core] * weight;
  }
  const auto cycles = static_cast<double>(std::max<int64_t>(simulation.cycles, 1));
  simulation.utilization = used_cycles / cycles;
  for (const double busy : busy_cycles) simulation.core_busy.push_back(static_cast<float>(busy / cycles));
}

}  // namespace

Simulation simulate(const Graph& graph, std::span<const Precision> precisions, const CoreArray& target) {
  check_target(target);
  if (precisions.size() != graph.layers.size()) {
    refuse(precisions.size(), " precisions do not fit ", graph.layers.size(), " layers");
  }
  Simulation simulation;
  simulation.target = to_string(target);
  simulation.rows = simulation.columns = target.side;
  const std::vector<Workload> workloads = workloads_of(graph, precisions);
  for (size_t index = 0; index < workloads.size(); ++index) {
    const std::string& name = graph.layers[index].name;
    try {
      simulation.layers.push_back({run_on(target, workloads[index]), name});
    } catch (const Error& error) {
      refuse("Layer \"", name, "\" cannot run on this target: ", error.what());
    }
  }
  add_up(simulation);
  simulation.milliseconds = static_cast<double>(simulation.cycles) / (target.clock_mhz * 1e3);
  simulation.frames_per_second = simulation.cycles > 0 ? 1e3 / simulation.milliseconds : 0;
  return simulation;
}

Simulation simulate(const Plan& plan, const CoreArray& target) {
  std::vector<Precision> precisions;
  precisions.reserve(plan.layers.size());
  for (const PlannedLayer& layer : plan.layers) precisions.push_back(layer.precision);
  return simulate(plan.model->graph, precisions, target);
}

}  // namespace layerscope
