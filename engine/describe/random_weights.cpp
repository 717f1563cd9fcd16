#include "engine/describe/random_weights.h"

#include <algorithm>
#include <cmath>

#include "engine/graph/error.h"

namespace layerscope::describe {

Tensor RandomWeights::draw(const Shape& shape, float mean, float deviation) {
  constexpr int64_t kMaxRandomWeights = int64_t{1} << 29;
  drawn_ += element_count(shape);
  if (drawn_ > kMaxRandomWeights) refuse("the network is past the limit of ", kMaxRandomWeights, " random weights");
  Tensor tensor{shape, std::vector<float>(element_count(shape))};
  const float step = deviation * std::sqrt(3.0F) * 0x1p-31F;
  for (float& value : tensor.values) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;  // Knuth's MMIX generator
    value = mean + step * static_cast<float>(static_cast<int32_t>(state_ >> 32));
  }
  return tensor;
}

float RandomWeights::deviation_for(const Graph& graph, ValueId input, int64_t terms) {
  mean_squares_.resize(graph.values.size(), 1);
  for (; estimated_layers_ < graph.layers.size(); ++estimated_layers_) {
    const Layer& layer = graph.layers[estimated_layers_];
    mean_squares_[layer.outputs[0]] = std::clamp(estimate_mean_square(layer), 1e-6F, 1e6F);
  }
  return 1 / std::sqrt(static_cast<float>(terms) * mean_squares_[input]);
}

float RandomWeights::estimate_mean_square(const Layer& layer) const {
  const float first = mean_squares_[layer.inputs.front()];
  const float last = mean_squares_[layer.inputs.back()];
  const auto of_activation = [&](const op::Activate& activate) {
    const Activation::Kind kind = activate.activation.kind;
    if (kind == Activation::Kind::Sigmoid || kind == Activation::Kind::HardSigmoid) return 0.3F;
    // A rectifier halves a fresh product, but hardly touches a residual sum, which is mostly positive already.
    return first > 1 ? first : first / 2;
  };
  const auto of_pair = [&](const op::Elementwise& pair) {
    return pair.kind == op::Elementwise::Kind::Add        ? first + last
           : pair.kind == op::Elementwise::Kind::Multiply ? first * last
                                                          : first;
  };
  if (!weights_of(layer.operation).empty()) return 1;
  return std::visit(
      Overloaded{of_activation, of_pair,
                 [&](const op::Pool& pool) { return pool.kind == op::Pool::Kind::Max ? 2 * first : first; },
                 [](const op::LayerNorm&) { return 1.0F; }, [&](const auto&) { return first; }},
      layer.operation);
}

}  // namespace layerscope::describe
