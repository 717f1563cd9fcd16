#include "engine/simulate/mapping/core_mapping.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "engine/graph/error.h"

namespace layerscope {
namespace {

/// A window that hangs over the tile by more than the ring holds on both sides is loaded tap by tap.
TapWalk walk_along(const WindowAxis& axis, int64_t border) {
  const int64_t common = std::gcd(axis.stride, axis.dilation);
  const TapWalk walk{std::min(axis.kernel, axis.stride / common), axis.dilation / common};
  const int64_t overhang = (ceil_div(axis.kernel, walk.phases) - 1) * walk.distance;
  return overhang <= 2 * border ? walk : TapWalk{axis.kernel, 0};
}

/// Sums must fit half the local memory, and a step's weights one buffer.
bool choose_blocks(const CoreArray& array, const Workload& work, CoreMapping& mapping) {
  const int64_t sums = 4 * array.local_bytes / work.sum_bits();
  if (sums < 1) {
    refuse("half of a core's ", array.local_bytes, " bytes (\"local_bytes\") holds no sum of ", work.sum_bits(),
           " bits");
  }
  const int64_t reducing = mapping.partitions.reducing;
  const int64_t working = std::min(mapping.group_spread, work.groups) * std::min(mapping.output_spread, work.outputs) *
                          std::min(reducing, work.inputs);
  const int64_t room =
      work.multiplies() ? 8 * array.weight_buffer_bytes / (working * work.taps() * work.weights.bits) : INT64_MAX;
  if (room < 1) return false;

  const int64_t channels = ceil_div(work.inputs, reducing);
  const int64_t fewest_channels = std::min({channels, mapping.rate, room});
  const int64_t outputs = std::min({ceil_div(work.outputs, mapping.output_spread), sums, room / fewest_channels});
  const int64_t groups =
      std::min({ceil_div(work.groups, mapping.group_spread), sums / outputs, room / (fewest_channels * outputs)});
  int64_t step = std::min(channels, room / (groups * outputs));
  if (step < channels && step > mapping.rate) step -= step % mapping.rate;

  mapping.groups_per_pass = groups * mapping.group_spread;
  mapping.outputs_per_pass = outputs * mapping.output_spread;
  mapping.inputs_per_step = step * reducing;
  return true;
}

}  // namespace

int64_t CoreMapping::tiles(const Workload& work) const {
  return work.planes * work.axes[0].output * ceil_div(work.axes[1].output, tile_height()) *
         ceil_div(work.axes[2].output, tile_width());
}

int64_t CoreMapping::place_of(int64_t partition, int64_t core, int64_t side) const {
  const int64_t row = partition / partitions.columns * tile_rows + core / tile_columns;
  return row * side + partition % partitions.columns * tile_columns + core % tile_columns;
}

int64_t CoreMapping::links_to(int64_t step) const {
  return step < partitions.columns ? step * tile_columns : step / partitions.columns * tile_rows;
}

bool CoreMapping::fetches_weights(const Workload& work, bool first_tile) const {
  return work.multiplies() && (weights_stream || (first_tile && !work.computed_weights));
}

std::optional<CoreMapping> map_to_cores(const CoreArray& array, const Workload& work, const Partitions& partitions) {
  CoreMapping mapping{partitions, array.side / partitions.rows, array.side / partitions.columns,
                      work.axes[1].output == 1};
  mapping.down = mapping.is_list ? TapWalk{work.axes[1].kernel, 0} : walk_along(work.axes[1], array.border);
  mapping.across = walk_along(work.axes[2], array.border);
  const int64_t spread = partitions.count() / partitions.reducing;
  mapping.group_spread = std::min(spread, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(work.groups))));
  mapping.output_spread = spread / mapping.group_spread;
  mapping.rate = work.multiplies() ? array.mac_rates.of(work.weights, work.activations) : 1;
  mapping.bundle = std::max<int64_t>(1, array.link_bits / work.activations.bits);

  const int64_t free_bits = 8 * (array.on_chip_bytes - 2 * array.weight_buffer_bytes);
  const int64_t map_bits = work.input_bits() + work.residual_bits() + work.output_bits();
  mapping.maps_spill = map_bits > free_bits;
  const int64_t weight_bits = work.weight_bits() * (work.computed_weights ? work.planes : 1);
  mapping.weights_stream = weight_bits > free_bits - (mapping.maps_spill ? 0 : map_bits);
  return choose_blocks(array, work, mapping) ? std::optional(mapping) : std::nullopt;
}

CoreMapping require_mapping(const CoreArray& array, const Workload& work, const Partitions& partitions) {
  const std::optional<CoreMapping> mapping = map_to_cores(array, work, partitions);
  if (!mapping) {
    refuse("a weight buffer of ", array.weight_buffer_bytes, " bytes (\"weight_buffer_bytes\") cannot hold ",
           work.taps(), " weights of ", work.weights.bits, " bits",
           partitions.count() > 1 ? " for each of its pinned partitions" : "");
  }
  return *mapping;
}

}  // namespace layerscope
