#include "engine/stepped/machines/window_reader.h"

namespace layerscope::stepped {
namespace {

/// Offsets of `count` maps that lie `pitch` apart, each walked `length` times by `step` along every axis.
std::vector<int64_t> walk_offsets(const Workload& work, int64_t count, int64_t pitch, int64_t WindowAxis::*length,
                                  int64_t WindowAxis::*step) {
  const auto& [depth, down, across] = work.axes;
  std::vector<int64_t> offsets;
  for (int64_t map = 0; map < count; ++map) {
    for (int64_t z = 0; z < depth.*length; ++z) {
      for (int64_t y = 0; y < down.*length; ++y) {
        const int64_t row = map * pitch + (z * depth.*step * down.input + y * down.*step) * across.input;
        for (int64_t x = 0; x < across.*length; ++x) offsets.push_back(row + x * across.*step);
      }
    }
  }
  return offsets;
}

}  // namespace

WindowReader::WindowReader(const Workload& work, const Operands& operands)
    : inputs_(operands.inputs),
      group_size_(work.inputs * work.padded_pixels()),
      rows_(walk_offsets(work, work.planes, work.groups * group_size_, &WindowAxis::output, &WindowAxis::stride)),
      elements_(walk_offsets(work, work.inputs, work.padded_pixels(), &WindowAxis::kernel, &WindowAxis::dilation)) {}

}  // namespace layerscope::stepped
