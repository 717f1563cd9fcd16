#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace layerscope::cpu {

/// One axis of an output, with how far into a source each of its indices leads.
struct WalkAxis {
  /// In place of an offset. Any sum of offsets that holds it is negative.
  static constexpr int64_t kFill = -(int64_t{1} << 58);

  int64_t count = 1;
  int64_t stride = 0;
  std::vector<int64_t> offsets;  ///< empty where they are multiples of `stride`

  bool regular() const { return offsets.empty(); }
  int64_t offset(int64_t index) const { return regular() ? index * stride : offsets[index]; }
};

/// An output's axes in memory order, as few as possible.
using Walk = std::vector<WalkAxis>;

/// Adds an inner axis, joined to the one before where both are steps of one stride.
inline void extend(Walk& walk, WalkAxis axis) {
  if (axis.count == 1 && axis.regular()) return;
  if (!walk.empty() && walk.back().regular() && axis.regular() && walk.back().stride == axis.stride * axis.count) {
    walk.back() = {walk.back().count * axis.count, axis.stride};
  } else {
    walk.push_back(std::move(axis));
  }
}

/// Removes the innermost axis; without any, that is an axis of one index.
inline WalkAxis take_innermost(Walk& walk) {
  if (walk.empty()) return {1, 1};
  WalkAxis axis = std::move(walk.back());
  walk.pop_back();
  return axis;
}

/// The source offset of the walk's `index`-th step.
inline int64_t offset_at(const Walk& walk, int64_t index) {
  int64_t offset = 0;
  for (size_t depth = walk.size(); depth > 1; --depth) {
    offset += walk[depth - 1].offset(index % walk[depth - 1].count);
    index /= walk[depth - 1].count;
  }
  return walk.empty() ? 0 : offset + walk.front().offset(index);
}

}  // namespace layerscope::cpu
