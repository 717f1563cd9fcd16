#pragma once

#include <vector>

#include "engine/graph/operations.h"

namespace layerscope {

/// The shapes of the operation's outputs. Refuses whatever a kernel could not run safely, so kernels check nothing.
std::vector<Shape> output_shapes(const Operation& operation, const std::vector<Shape>& inputs);

}  // namespace layerscope
