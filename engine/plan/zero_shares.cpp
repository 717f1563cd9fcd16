#include "engine/plan/zero_shares.h"

namespace layerscope {
namespace {

/// Trained networks have 0.4 to 0.9 after most of their ReLUs.
constexpr float kShareAfterRelu = 0.55F;
/// A pooled value is zero only where its whole window is.
constexpr float kKeptByPooling = 0.4F;

float share_of_output(const Layer& layer, const Graph& graph, const std::vector<float>& shares) {
  return std::visit(
      [&]<typename Kind>(const Kind& operation) -> float {
        if constexpr (requires { operation.activation; }) {
          const Activation& activation = operation.activation;
          return activation.kind == Activation::Kind::Clamp && activation.alpha == 0 ? kShareAfterRelu : 0;
        } else if constexpr (std::is_same_v<Kind, op::Pool> || std::is_same_v<Kind, op::Reduce> ||
                             std::is_same_v<Kind, op::Interpolate>) {
          return shares[layer.inputs[0]] * kKeptByPooling;
        } else if constexpr (std::is_same_v<Kind, op::Convert> || std::is_same_v<Kind, op::Reshape> ||
                             std::is_same_v<Kind, op::Remap> || std::is_same_v<Kind, op::Lrn>) {
          return shares[layer.inputs[0]];
        } else if constexpr (std::is_same_v<Kind, op::Concat>) {
          float zeros = 0;
          for (const ValueId input : layer.inputs) {
            zeros += shares[input] * static_cast<float>(element_count(graph.shape(input)));
          }
          return zeros / static_cast<float>(element_count(graph.shape(layer.outputs[0])));
        } else {
          return 0;
        }
      },
      layer.operation);
}

}  // namespace

std::vector<float> guess_zero_shares(const Graph& graph) {
  std::vector<float> shares(graph.values.size());
  for (const Layer& layer : graph.layers) shares[layer.outputs[0]] = share_of_output(layer, graph, shares);
  return shares;
}

}  // namespace layerscope
