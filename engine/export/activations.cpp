#include <cmath>
#include <numbers>

#include "engine/export/layer_context.h"

namespace layerscope::onnx_export {
namespace {

Name write_clamp(GraphWriter& graph, const Name& x, const Activation& clamp) {
  if (clamp == Activation::relu()) return graph.node("Relu", {x});
  const Name low = std::isinf(clamp.alpha) ? "" : graph.scalar(clamp.alpha);
  if (std::isinf(clamp.beta)) return graph.node("Clip", {x, low});
  return graph.node("Clip", {x, low, graph.scalar(clamp.beta)});
}

/// x · (gate + 1) · ½, in the order that runtimes recognise.
Name write_gelu(GraphWriter& graph, const Name& x, const Name& gate) {
  const Name product = graph.node("Mul", {x, graph.node("Add", {gate, graph.scalar(1)})});
  return graph.node("Mul", {product, graph.scalar(0.5F)});
}

Name write_tanh_gate(GraphWriter& graph, const Name& x) {
  const Name cube = graph.node("Pow", {x, graph.scalar(3)});
  const Name sum = graph.node("Add", {x, graph.node("Mul", {cube, graph.scalar(0.044715F)})});
  const auto slope = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  return graph.node("Tanh", {graph.node("Mul", {sum, graph.scalar(slope)})});
}

Name write_snap(GraphWriter& graph, const Name& x, const Activation& snap) {
  const Name step = graph.scalar(snap.alpha);
  const Name snapped = graph.node("Mul", {graph.node("Round", {graph.node("Div", {x, step})}), step});
  return write_clamp(graph, snapped, {Activation::Kind::Clamp, -snap.beta, snap.beta});
}

}  // namespace

Name write_activation(GraphWriter& graph, const Name& x, const Activation& activation) {
  using enum Activation::Kind;
  static const std::map<Activation::Kind, const char*> kPlain{
      {Sigmoid, "Sigmoid"}, {Tanh, "Tanh"}, {Softplus, "Softplus"}, {Erf, "Erf"},
      {Exp, "Exp"},         {Log, "Log"},   {Sqrt, "Sqrt"},         {Reciprocal, "Reciprocal"},
      {Abs, "Abs"},         {Sign, "Sign"}, {Floor, "Floor"},       {Ceil, "Ceil"},
      {Round, "Round"}};
  switch (activation.kind) {
    case None:
      return x;
    case Clamp:
      return write_clamp(graph, x, activation);
    case LeakyRelu:
      return graph.node("LeakyRelu", {x}, {{"alpha", activation.alpha}});
    case Elu:
      return graph.node("Elu", {x}, {{"alpha", activation.alpha}});
    case HardSigmoid:
      return graph.node("HardSigmoid", {x}, {{"alpha", activation.alpha}, {"beta", activation.beta}});
    case HardSwish:
      return graph.node("Mul", {x, write_activation(graph, x, {HardSigmoid, 1.0F / 6, 0.5F})});
    case Silu:
      return graph.node("Mul", {x, graph.node("Sigmoid", {x})});
    case Gelu:
      return write_gelu(graph, x,
                        graph.node("Erf", {graph.node("Div", {x, graph.scalar(std::numbers::sqrt2_v<float>)})}));
    case GeluTanh:
      return write_gelu(graph, x, write_tanh_gate(graph, x));
    case Not:
      return graph.cast(graph.node("LessOrEqual", {x, graph.scalar(0)}), ElementType::Float32);
    case Snap:
      return write_snap(graph, x, activation);
    default:
      return graph.node(kPlain.at(activation.kind), {x});
  }
}

}  // namespace layerscope::onnx_export
