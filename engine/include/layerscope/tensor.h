#pragma once

#include <cstdint>
#include <vector>

namespace layerscope {

using Shape = std::vector<int64_t>;

/// Real numbers in row-major order.
struct Tensor {
  Shape shape;
  std::vector<float> values;

  bool operator==(const Tensor&) const = default;
};

}  // namespace layerscope
