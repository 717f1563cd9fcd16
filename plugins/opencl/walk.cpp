#include "walk.h"

#include <algorithm>

namespace layerscope::opencl {

static_assert(int{kMostAxes} == LS_MAX_RANK && int{kCursors} >= LS_MAX_RANK);

Walk walk_in_memory_order(const ls_tensor& box, const Cursors& cursors) {
  Walk walk{};
  for (int depth = 0; depth < box.rank; ++depth) {
    const int axis = kit::axis_at_depth(box, depth);
    const auto size = static_cast<int>(box.shape[axis]);
    if (size == 1) continue;
    // Every axis costs a work item a division, so one that only continues the last joins it.
    bool continues = walk.rank > 0;
    for (size_t cursor = 0; cursor < cursors.size() && continues; ++cursor) {
      continues = walk.steps[walk.rank - 1][cursor] == cursors[cursor][axis] * size;
    }
    if (!continues) walk.sizes[walk.rank++] = 1;
    walk.sizes[walk.rank - 1] *= size;
    for (size_t cursor = 0; cursor < cursors.size(); ++cursor) {
      walk.steps[walk.rank - 1][cursor] = static_cast<int>(cursors[cursor][axis]);
    }
  }
  return walk;
}

Walk walk_in_row_major_order(ls_tensor box, const Cursors& cursors) {
  box.layout = LS_PLAIN;
  return walk_in_memory_order(box, cursors);
}

kit::Strides coordinate(int axis) {
  kit::Strides steps{};
  if (axis >= 0) steps[axis] = 1;
  return steps;
}

kit::Strides broadcast_strides(const ls_tensor& tensor) {
  kit::Strides strides = kit::strides(tensor);
  for (int axis = 0; axis < tensor.rank; ++axis) {
    if (tensor.shape[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

kit::Strides row_major_position(const ls_tensor& tensor) {
  kit::Strides steps{};
  for (int axis = 0; axis < tensor.rank; ++axis) steps[axis] = kit::size_of_axes(tensor, axis + 1, tensor.rank);
  return steps;
}

}  // namespace layerscope::opencl
