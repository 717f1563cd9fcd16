#pragma once

#include <layerscope/tensor_layout.h>

#include <vector>

#include "kernels/parameters.h"

namespace layerscope::opencl {

/// For each cursor, its step along each axis.
using Cursors = std::vector<kit::Strides>;

/// Over the tensor's elements as they lie in memory, so that neighbouring work items touch neighbouring elements.
Walk walk_in_memory_order(const ls_tensor& box, const Cursors& cursors);
Walk walk_in_row_major_order(ls_tensor box, const Cursors& cursors);

/// A cursor that counts along one axis; none for a negative one.
kit::Strides coordinate(int axis);
/// A tensor's strides, with 0 along the axes that broadcast.
kit::Strides broadcast_strides(const ls_tensor& tensor);
kit::Strides row_major_position(const ls_tensor& tensor);

}  // namespace layerscope::opencl
