#pragma once

#include <vector>

#include "engine/graph/tensor.h"

namespace layerscope {

/// The tensor whose axis a is axis `order[a]` of the given one.
Tensor permuted(const Tensor& tensor, const std::vector<int>& order);

}  // namespace layerscope
