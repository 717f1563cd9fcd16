#include "engine/stepped/stepped.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include "engine/plan/program.h"
#include "engine/simulate/simulate.h"
#include "engine/stepped/layer_values.h"
#include "engine/stepped/machines/clock.h"
#include "engine/stepped/machines/window_reader.h"

namespace layerscope {
namespace {

using stepped::Machine;
using stepped::Operands;

/// Of a layer's padded inputs, weights or results.
constexpr int64_t kMostSteppedValues = int64_t{1} << 27;

int64_t input_count(const Workload& work) { return work.planes * work.groups * work.inputs * work.padded_pixels(); }

int64_t weight_count(const Workload& work) {
  return work.weight_bits() / work.weights.bits * (work.computed_weights ? work.planes : 1);
}

stepped::LayerRun run_on_machine(const Target& target, const SimulatedLayer& layer, const Workload& work,
                                 const Operands& operands, const stepped::Heartbeat& beat) {
  return std::visit(
      Overloaded{
          [&](const CoreArray& array) { return stepped::run_layer(array, work, layer.partitions, operands, beat); },
          [&](const SystolicArray& array) { return stepped::run_layer(array, work, operands, beat); },
          [&](const Fpga& fpga) { return stepped::run_layer(fpga, work, layer.folding, operands, beat); }},
      target.design);
}

/// Float sums may differ in their last bits, and so be rounded to the neighbouring number of a 16-bit or integer
/// format.
SteppedValues compared(const stepped::LayerValues& values, int bits) {
  const auto same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  if (std::ranges::equal(values.simulated, values.engine, same)) return SteppedValues::Exact;
  float largest = 0;
  for (const float value : values.engine) largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  const float tolerance = 1.001F * values.step + largest * (bits < 32 ? 0x1p-6F : 0x1p-12F);
  const auto close = [&](float a, float b) { return same(a, b) || std::abs(a - b) <= tolerance; };
  return !values.must_be_exact && std::ranges::equal(values.simulated, values.engine, close) ? SteppedValues::Close
                                                                                             : SteppedValues::Different;
}

SteppedValues check_on_random_values(const Workload& work, const Machine& machine) {
  std::minstd_rand random(static_cast<uint32_t>(work.macs));
  const auto codes = [&](int64_t count, const NumberType& type) {
    const int64_t range = int64_t{1} << std::min(type.bits, 8);
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(static_cast<int64_t>(random()) % range - (range >> 1));
    return values;
  };
  const Operands operands{codes(input_count(work), work.activations), codes(weight_count(work), work.weights)};
  const std::vector<double> sums = machine(work, operands);

  const stepped::WindowReader reader(work, operands);
  const int64_t size = work.window();
  std::vector<float> window(size);
  for (int64_t row = 0; row < work.planes * work.positions(); ++row) {
    for (int64_t channel = 0; channel < work.groups * work.outputs; ++channel) {
      for (int64_t k = 0; k < size && channel % work.outputs == 0; ++k)
        window[k] = reader.at(channel / work.outputs, row, k);
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int64_t k = 0; k < size; ++k) sum += double{window[k]} * operands.weights[channel * size + k];
      if (sum != sums[stepped::sum_index(work, row, channel)]) return SteppedValues::Different;
    }
  }
  return SteppedValues::Exact;
}

/// All stages and the streams run side by side. The host reloads once they have ended.
int64_t frame_interval(const Simulation& simulation, const FpgaBuild& build, const SteppedRun& run) {
  if (run.cycles == 0) return 0;
  const stepped::Heartbeat no_beat = [] {};
  stepped::Clock clock(ddr_bytes_per_cycle(simulation.target), no_beat);
  clock.tick(Activity::Mac, std::ranges::max(run.layers, {}, &SteppedLayer::cycles).cycles);
  for (const int64_t bytes : {int64_t{0}, build.traffic.streams, build.traffic.tables + build.traffic.scalars}) {
    clock.end_step(8 * bytes);
  }
  return clock.counts.cycles;
}

using ValueCheck = std::function<SteppedValues(size_t layer, const Machine&)>;

SteppedLayer step_layer(const Simulation& simulation, size_t index, const ValueCheck& check, const Progress& progress) {
  const SimulatedLayer& layer = simulation.layers[index];
  if (layer.work.kind == Workload::Kind::Free) return {};
  const stepped::Heartbeat beat = [&] {
    progress("Stepping", static_cast<int64_t>(index), std::ssize(simulation.layers));
  };
  SteppedLayer result;
  const Machine machine = [&](const Workload& work, const Operands& operands) {
    stepped::LayerRun run = run_on_machine(simulation.target, layer, work, operands, beat);
    if (work == layer.work) {
      result.cycles = run.counts.cycles;
      result.counts_agree = run.counts == layer && run.cores == core_map(simulation.target, layer);
    }
    return std::move(run.sums);
  };
  result.values = check(index, machine);
  if (result.cycles == 0) {
    machine(layer.work, {std::vector<float>(input_count(layer.work)), std::vector<float>(weight_count(layer.work))});
  }
  return result;
}

SteppedRun step_layers(const Simulation& simulation, const ValueCheck& check, const Progress& progress) {
  for (const SimulatedLayer& layer : simulation.layers) {
    if (std::max({input_count(layer.work), weight_count(layer.work), layer.work.results()}) > kMostSteppedValues) {
      refuse("Layer \"", layer.name, "\" is too large to step: the limit is ", kMostSteppedValues,
             " inputs, weights or results");
    }
  }
  const auto start = std::chrono::steady_clock::now();
  SteppedRun run;
  for (size_t index = 0; index < simulation.layers.size(); ++index) {
    const SteppedLayer& layer = run.layers.emplace_back(step_layer(simulation, index, check, progress));
    run.cycles += layer.cycles;
    if (layer.agrees() || !run.disagreement.empty()) continue;
    run.disagreement = concatenate("layer \"", simulation.layers[index].name, "\" gives other ",
                                   layer.counts_agree ? "values than the engine" : "counts than the closed form");
  }
  if (simulation.build) run.cycles = frame_interval(simulation, *simulation.build, run);
  if (run.disagreement.empty() && run.cycles != simulation.cycles) {
    run.disagreement = concatenate("the network takes ", run.cycles, " cycles, not ", simulation.cycles);
  }
  run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return run;
}

}  // namespace

std::string_view to_string(SteppedValues values) {
  constexpr std::array<std::string_view, 4> kNames{"exact", "close", "different", "timing only"};
  return kNames[static_cast<size_t>(values)];
}

SteppedRun step_through(const Simulation& simulation, const Executor& executor, const Progress& progress) {
  std::vector<const Node*> nodes(simulation.layers.size());
  for (const Call& call : executor.plan().program->calls) {
    for (const Node& node : call.nodes) {
      if (!node.is_conversion) nodes[node.layer] = &node;
    }
  }
  const auto check = [&](size_t index, const Machine& machine) {
    const Workload& work = simulation.layers[index].work;
    const auto values =
        nodes[index] != nullptr ? stepped::layer_values(executor, *nodes[index], work, machine) : std::nullopt;
    const int bits = std::min(work.activations.bits, executor.plan().layers[index].output_format.bits);
    return values ? compared(*values, bits) : SteppedValues::NotComputed;
  };
  return step_layers(simulation, check, progress);
}

SteppedRun step_through(const Simulation& simulation, const Progress& progress) {
  const auto check = [&](size_t index, const Machine& machine) {
    return check_on_random_values(simulation.layers[index].work, machine);
  };
  return step_layers(simulation, check, progress);
}

std::string summary_of(const SteppedRun& run) {
  if (!run.disagreement.empty()) return "Disagrees: " + run.disagreement;
  std::string values;
  for (const SteppedValues kind : {SteppedValues::Exact, SteppedValues::Close, SteppedValues::NotComputed}) {
    const auto count = std::ranges::count_if(
        run.layers, [&](const SteppedLayer& layer) { return layer.values == kind && layer.cycles > 0; });
    if (count > 0) values += concatenate(values.empty() ? "" : ", ", count, ' ', to_string(kind));
  }
  return concatenate("Agrees with the closed form on all ", run.cycles, " cycles. Values of layers: ", values);
}

}  // namespace layerscope
