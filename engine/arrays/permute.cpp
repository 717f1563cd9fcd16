#include "engine/arrays/permute.h"

namespace layerscope {

Tensor permuted(const Tensor& tensor, const std::vector<int>& order) {
  Tensor result{{}, std::vector<float>(tensor.values.size())};
  Shape strides;
  for (const int source : order) {
    result.shape.push_back(tensor.shape[source]);
    strides.push_back(element_count(std::span(tensor.shape).subspan(source + 1)));
  }
  Shape position(order.size());
  int64_t offset = 0;
  for (float& value : result.values) {
    value = tensor.values[offset];
    for (size_t axis = order.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++position[axis] < result.shape[axis]) break;
      offset -= strides[axis] * position[axis];
      position[axis] = 0;
    }
  }
  return result;
}

}  // namespace layerscope
