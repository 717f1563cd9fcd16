#include "engine/simulate/core_array_model.h"

#include <algorithm>
#include <cmath>

#include "engine/graph/error.h"

namespace layerscope {
namespace {

constexpr double kAccumulatorBits = 32;
constexpr double kMostCycles = 1e14;

double rate_of(const MacRates& rates, const NumberType& type) {
  if (!type.is_integer()) return type.bits > 16 ? rates.float32 : rates.float16;
  if (type.bits > 8) return type.bits > 16 ? rates.int32 : rates.int16;
  if (type.bits > 2) return type.bits > 4 ? rates.int8 : rates.int4;
  return type.bits > 1 ? rates.int2 : rates.int1;
}

/// How positions fall on the cores: a map in square tiles, and a list row after row.
struct Tiling {
  int side = 1;
  int64_t repeats = 1;
  int64_t height = 1;
  int64_t width = 1;

  /// The number of tiles in which this core holds a position. The first core is in them all.
  int64_t tiles_of(int row, int column) const {
    const auto count = [](int64_t size, int64_t first, int64_t step) { return (size - first + step - 1) / step; };
    if (height == 1) return repeats * count(width, row * side + column, side * side);
    return repeats * count(height, row, side) * count(width, column, side);
  }
};

/// One way to run a layer: its tiles, the work of a core in each, and the traffic with on-chip memory.
struct Mapping {
  Tiling tiling;
  double results = 0;
  double broadcast_bits = 0;
  double neighbour_bits = 0;
  double on_chip_bytes = 0;
};

/// Inputs are loaded once if a window fits half the local memory, and else once for each set of sums that does.
double input_passes(const CoreArray& target, const Workload& work) {
  const double half_bits = 4 * static_cast<double>(target.local_bytes);
  if (work.window_inputs * work.activations.bits <= half_bits) return 1;
  return std::ceil(static_cast<double>(work.channels) * kAccumulatorBits / half_bits);
}

/// Each core makes every channel of one position; all use the same weights, which are broadcast.
Mapping position_per_core(const CoreArray& target, const Workload& work) {
  const double passes = input_passes(target, work);
  const auto results = static_cast<double>(work.channels);
  return {.tiling = {target.side, work.planes, work.height, work.width},
          .results = results,
          .broadcast_bits = results * static_cast<double>(work.depth) * work.weights.bits,
          .neighbour_bits = passes * work.shared_inputs * work.activations.bits,
          .on_chip_bytes = passes * work.input_bytes + work.output_bytes};
}

/// Each core makes one channel of the same position; the input is broadcast and each core loads weights of its own.
Mapping channel_per_core(const CoreArray& target, const Workload& work) {
  const int64_t positions = work.planes * work.width;
  const double macs = static_cast<double>(positions * work.channels) * static_cast<double>(work.depth);
  return {.tiling = {target.side, positions, 1, work.channels},
          .results = 1,
          .broadcast_bits = work.window_inputs * work.activations.bits,
          .on_chip_bytes = macs * work.weights.bits / 8 + work.input_bytes + work.output_bytes};
}

/// Half of the on-chip memory holds feature maps; the other half buffers weights.
double ddr_bytes(const CoreArray& target, const Workload& work) {
  const double half = static_cast<double>(target.on_chip_bytes) / 2;
  const double map_bytes = work.input_bytes + work.output_bytes;
  const double loads = work.sequential && work.weight_bytes > half ? static_cast<double>(work.planes) : 1;
  return loads * work.weight_bytes + std::max(work.boundary_bytes, map_bytes > half ? map_bytes : 0);
}

/// Partial results follow each other across the array, along the rows and then down a column.
double reduction_cycles(const CoreArray& target, const Workload& work) {
  if (work.reductions == 0) return 0;
  return std::ceil(static_cast<double>(work.reductions) * kAccumulatorBits / target.link_bits) + 2 * (target.side - 1);
}

void count_cycles(const CoreArray& target, const Workload& work, const Mapping& mapping, ArrayUse& use) {
  const auto spend = [&](Activity activity, double cycles) {
    if (cycles > kMostCycles) refuse("it needs more than ", kMostCycles, " cycles");
    const auto whole = static_cast<int64_t>(std::ceil(std::max(0.0, cycles)));
    use.cycles_by[static_cast<size_t>(activity)] = whole;
    use.cycles += whole;
  };
  const auto tiles = static_cast<double>(mapping.tiling.tiles_of(0, 0));
  const double rate = std::min(rate_of(target.mac_rates, work.weights), rate_of(target.mac_rates, work.activations));
  const double mac = mapping.results * std::ceil(static_cast<double>(work.depth) / rate);

  spend(Activity::Mac, tiles * mac);
  spend(Activity::OtherCompute, tiles * mapping.results * work.operations);
  use.compute_cycles = use.cycles;
  spend(Activity::Broadcast, tiles * (std::ceil(mapping.broadcast_bits / target.broadcast_bits) - mac));
  spend(Activity::Neighbour,
        tiles * std::ceil(mapping.neighbour_bits / target.link_bits) + reduction_cycles(target, work));
  spend(Activity::OnChip, mapping.on_chip_bytes / target.on_chip_bytes_per_cycle);
  spend(Activity::Ddr, ddr_bytes(target, work) / target.ddr_bytes_per_cycle - static_cast<double>(use.cycles));
}

ArrayUse run_mapping(const CoreArray& target, const Workload& work, const Mapping& mapping) {
  ArrayUse use;
  count_cycles(target, work, mapping, use);
  const double computing =
      static_cast<double>(use.compute_cycles) / static_cast<double>(std::max<int64_t>(use.cycles, 1));
  const auto tiles = static_cast<double>(mapping.tiling.tiles_of(0, 0));
  double total = 0;
  for (int row = 0; row < target.side; ++row) {
    for (int column = 0; column < target.side; ++column) {
      const double busy = static_cast<double>(mapping.tiling.tiles_of(row, column)) / tiles * computing;
      use.core_busy.push_back(static_cast<float>(busy));
      total += busy;
    }
  }
  use.utilization = total / static_cast<double>(use.core_busy.size());
  return use;
}

}  // namespace

ArrayUse run_on(const CoreArray& target, const Workload& work) {
  ArrayUse by_position = run_mapping(target, work, position_per_core(target, work));
  if (work.height > 1 || work.channels <= work.width) return by_position;
  // A short list, such as the one row of a classifier, would leave nearly every core idle.
  ArrayUse by_channel = run_mapping(target, work, channel_per_core(target, work));
  return by_channel.cycles <= by_position.cycles ? by_channel : by_position;
}

}  // namespace layerscope
