#include "engine/simulate/mapping/stage_mapping.h"

#include <cmath>

namespace layerscope {

StageMapping::StageMapping(const Workload& work) : stream_pixels(work.planes * work.padded_pixels()) {
  int64_t pitch = 1;
  for (size_t level = 0; level < taps.size(); ++level) {
    const WindowAxis& axis = work.axes[taps.size() - 1 - level];
    positions[level] = {axis.stride * pitch, axis.output};
    taps[level] = {axis.dilation * pitch, axis.kernel};
    span += (axis.reach() - 1) * pitch;
    pitch *= axis.input;
  }
  positions.back() = {pitch, work.planes};

  // How far the window strays from one that would move through the stream at an even pace.
  double pace = static_cast<double>(work.padded_pixels()) / static_cast<double>(work.positions());
  double stray = 0;
  for (const Counter& counter : positions) {
    stray += static_cast<double>(counter.wrap - 1) * std::abs(static_cast<double>(counter.stride) - pace);
    pace *= static_cast<double>(counter.wrap);
  }
  buffer_pixels = span + std::llround(stray) + ceil_div(work.padded_pixels(), work.positions());
}

int64_t table_entries(const Workload& work) { return work.activations.bits <= 8 ? 1 << work.activations.bits : 1024; }

OffChipTraffic traffic_of(const Fpga& fpga, const Workload& work) {
  if (work.kind == Workload::Kind::Free) return {};
  const int64_t stream_bits =
      (work.input_off_chip ? work.input_bits() : 0) + (work.output_off_chip ? work.output_bits() : 0);
  if (!fpga.reloads) return {ceil_div(stream_bits, 8)};
  return {ceil_div(stream_bits, 8), ceil_div(work.lookup_tables * table_entries(work) * work.activations.bits, 8),
          work.scalars * int64_t{sizeof(float)}};
}

}  // namespace layerscope
