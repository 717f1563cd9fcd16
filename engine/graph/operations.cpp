#include "engine/graph/operations.h"

#include <numeric>

namespace layerscope {

op::Remap op::Remap::transpose(const Shape& input, const std::vector<int>& order) {
  Remap remap;
  for (const int source : order) {
    std::vector<int32_t> indices(input.at(source));
    std::iota(indices.begin(), indices.end(), 0);
    remap.axes.push_back({source, std::move(indices)});
  }
  return remap;
}

op::Remap op::Remap::identity(const Shape& input) {
  std::vector<int> order(input.size());
  std::iota(order.begin(), order.end(), 0);
  return transpose(input, order);
}

std::vector<const op::Weights*> weights_of(const Operation& operation) {
  if (const auto* convolution = std::get_if<op::Convolution>(&operation)) return {&convolution->weights};
  if (const auto* dense = std::get_if<op::Dense>(&operation)) return {&dense->weights};
  if (const auto* cell = std::get_if<op::Recurrent>(&operation)) return {&cell->input_weights, &cell->hidden_weights};
  return {};
}

}  // namespace layerscope
