#pragma once

#include <layerscope/plugin.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace layerscope::cpu {

/// Depth, height and width; axes that the tensor lacks come first, with size 1.
inline std::array<int64_t, 3> spatial_sizes(const ls_tensor& tensor) {
  std::array<int64_t, 3> sizes{1, 1, 1};
  for (int back = 1; back <= std::min(3, tensor.rank - 2); ++back) sizes[3 - back] = tensor.shape[tensor.rank - back];
  return sizes;
}

}  // namespace layerscope::cpu
