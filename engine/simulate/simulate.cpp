#include "engine/simulate/simulate.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "engine/graph/error.h"
#include "engine/plan/plan.h"
#include "engine/quantize/precision_used.h"
#include "engine/simulate/closed_form/core_array.h"
#include "engine/simulate/closed_form/energy.h"
#include "engine/simulate/closed_form/pipeline.h"
#include "engine/simulate/closed_form/systolic_array.h"
#include "engine/simulate/settings.h"

namespace layerscope {
namespace {

/// Below this, no count of cycles or bits overflows.
constexpr double kMostOperations = 1e14;
/// Networks repeat their blocks, so a layer often has a twin this close before it.
constexpr size_t kTwinDistance = 16;

void check_size(std::span<const LayerWork> layers) {
  double operations = 0;
  for (const auto& [name, work] : layers) {
    auto windows = static_cast<double>(work.planes) * static_cast<double>(work.groups) *
                   static_cast<double>(work.outputs) * static_cast<double>(work.inputs);
    for (const WindowAxis& axis : work.axes) {
      windows *= std::max(static_cast<double>(axis.output) * static_cast<double>(axis.kernel),
                          static_cast<double>(axis.input));
    }
    operations += windows;
    if (operations > kMostOperations) {
      refuse("Layer \"", name, "\" takes the network past the simulator's limit of ", kMostOperations, " operations");
    }
  }
}

template <typename Choice>
void apply_pins(const Pins<Choice>& pins, Choice SimulatedLayer::*choice, Simulation& simulation) {
  if (pins.empty()) return;
  std::set<std::string> used;
  int with_weights = 0;
  for (SimulatedLayer& layer : simulation.layers) {
    const bool numbered = layer.work.multiplies() && !layer.work.computed_weights;
    for (const std::string& key : {numbered ? "#" + std::to_string(++with_weights) : layer.name, layer.name}) {
      const auto pin = pins.find(key);
      if (pin == pins.end()) continue;
      layer.*choice = pin->second;
      layer.pin = key;
      used.insert(key);
    }
  }
  for (const auto& pin : pins) {
    if (used.contains(pin.first)) continue;
    simulation.notes.push_back(concatenate("The target pins \"", pin.first, "\", which is no layer of this network"));
  }
}

/// DDR holds a layer back as soon as its transfers take longer than all else, however much of them that hides.
Activity bound_of(const Counts& counts) {
  if (counts.transfer_cycles > counts.cycles - counts.cycles_of(Activity::Ddr)) return Activity::Ddr;
  return std::ranges::max(kActivities, {}, [&](Activity activity) { return counts.cycles_of(activity); });
}

template <typename Array>
void run_layer(const Array& array, std::span<SimulatedLayer> layers, size_t index) {
  SimulatedLayer& layer = layers[index];
  for (size_t earlier = index - std::min(index, kTwinDistance); earlier < index && !layer.is_pinned(); ++earlier) {
    if (layers[earlier].is_pinned() || layers[earlier].work != layer.work) continue;
    layer.name = std::exchange(layer, layers[earlier]).name;
    return;
  }
  try {
    if (layer.work.kind != Workload::Kind::Free) run_on(array, layer);
  } catch (const Error& error) {
    refuse("Layer \"", layer.name, "\" cannot fit this target: ", error.what());
  }
  layer.bound = bound_of(layer);
}

/// Layers run one after another, so each weighs by its cycles.
template <typename Array>
void run_in_turn(const Array& array, Simulation& simulation) {
  std::array<int64_t, kActivities.size()> held_back{};
  for (size_t index = 0; index < simulation.layers.size(); ++index) {
    run_layer(array, simulation.layers, index);
    SimulatedLayer& layer = simulation.layers[index];
    layer.start_cycle = simulation.cycles;
    simulation.add(layer);
    simulation.compute_cycles += layer.compute_cycles;
    simulation.utilization += layer.utilization * static_cast<double>(layer.cycles);
    held_back[static_cast<size_t>(layer.bound)] += layer.cycles;
  }
  simulation.utilization /= static_cast<double>(std::max<int64_t>(simulation.cycles, 1));
  simulation.bound = kActivities[std::ranges::max_element(held_back) - held_back.begin()];
  int64_t slowest = 0;
  for (const SimulatedLayer& layer : simulation.layers) {
    if (layer.bound != simulation.bound || layer.cycles <= slowest) continue;
    slowest = layer.cycles;
    simulation.bottleneck = static_cast<int>(&layer - simulation.layers.data());
  }
}

}  // namespace

Simulation simulate(std::span<const LayerWork> layers, const Target& target) {
  check_target(target);
  check_size(layers);
  Simulation simulation;
  simulation.target = target;
  simulation.layers.reserve(layers.size());
  for (const auto& [name, work] : layers) simulation.layers.push_back({{}, name, work});

  std::visit(Overloaded{[&](const CoreArray& array) {
                          if (array.partitioning) apply_pins(array.pins, &SimulatedLayer::partitions, simulation);
                          run_in_turn(array, simulation);
                        },
                        [&](const SystolicArray& array) { run_in_turn(array, simulation); },
                        [&](const Fpga& fpga) {
                          apply_pins(fpga.pins, &SimulatedLayer::folding, simulation);
                          run_as_pipeline(fpga, simulation);
                        }},
             target.design);

  for (SimulatedLayer& layer : simulation.layers) {
    layer.macs = layer.work.macs;
    layer.energy = energy_of(layer.work, layer, simulation.build.has_value());
    simulation.macs += layer.macs;
    simulation.energy.arithmetic += layer.energy.arithmetic;
    simulation.energy.on_chip += layer.energy.on_chip;
    simulation.energy.ddr += layer.energy.ddr;
  }
  simulation.milliseconds = static_cast<double>(simulation.cycles) / static_cast<double>(target.clock_mhz * 1000);
  simulation.frames_per_second = simulation.cycles > 0 ? 1e3 / simulation.milliseconds : 0;
  return simulation;
}

Simulation simulate(const Graph& graph, std::span<const Precision> precisions, const Target& target) {
  return simulate(workloads_of(graph, precisions), target);
}

Simulation simulate(const Plan& plan, const Target& target) {
  return simulate(workloads_of(plan.model->graph, plan.recipe), target);
}

std::vector<LayerWork> workloads_of(const Graph& graph, const Recipe& recipe) {
  return workloads_of(graph, precisions_used(graph, recipe));
}

std::vector<LayerWork> workloads_of(const Simulation& simulation) {
  std::vector<LayerWork> layers;
  layers.reserve(simulation.layers.size());
  for (const SimulatedLayer& layer : simulation.layers) layers.push_back({layer.name, layer.work});
  return layers;
}

CoreMap core_map(const Target& target, const SimulatedLayer& layer) {
  return std::visit([&](const auto& design) { return busy_cores(design, layer); }, target.design);
}

CoreMap core_map(const Simulation& simulation) {
  CoreMap map;
  if (simulation.build) {
    map = {1, std::ssize(simulation.layers)};
    for (const SimulatedLayer& stage : simulation.layers) {
      map.busy.push_back(std::llround(stage.utilization * static_cast<double>(stage.cycles)));
    }
  } else {
    map = core_map(simulation.target, {{}, {}, {.kind = Workload::Kind::Free}});
    for (const SimulatedLayer& layer : simulation.layers) {
      std::ranges::transform(map.busy, core_map(simulation.target, layer).busy, map.busy.begin(), std::plus{});
    }
  }
  map.cycles = simulation.cycles;
  return map;
}

}  // namespace layerscope
