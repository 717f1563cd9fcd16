#include <algorithm>
#include <array>
#include <numeric>

#include "engine/export/layer_context.h"

namespace layerscope::onnx_export {
namespace {

Integers axes_between(int first, int last) {
  Integers axes(last - first + 1);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

/// The input with the axes as one, for operators that work along a single axis.
Name with_merged_axes(const LayerContext& layer, int first, int last) {
  if (first == last) return layer.x();
  Shape shape = layer.shape();
  shape[first] = element_count(std::span(shape).subspan(first, last - first + 1));
  shape.erase(shape.begin() + first + 1, shape.begin() + last + 1);
  return layer.graph.reshape(layer.x(), shape);
}

/// A constant that has the input's sizes along the axes, and broadcasts along the others.
Name along_axes(const LayerContext& layer, const std::vector<float>& values, int first, int last) {
  if (values.size() == 1) return layer.graph.scalar(values[0]);
  Shape shape(layer.shape().begin() + first, layer.shape().end());
  std::fill(shape.begin() + (last - first + 1), shape.end(), 1);
  return layer.graph.constant(shape, values);
}

bool holds_only(const std::vector<float>& values, float number) {
  return std::ranges::count(values, number) == std::ssize(values);
}

}  // namespace

Name write_layer(const LayerContext& layer, const op::MatMul& /*product*/) {
  return layer.graph.main_node("MatMul", {layer.x(), layer.inputs[1].real});
}

Name write_layer(const LayerContext& layer, const op::Elementwise& elementwise) {
  using Kind = op::Elementwise::Kind;
  constexpr std::array kTypes{"Add",   "Sub", "Mul", "Div", "Min",   "Max",  "Pow",
                              "PRelu", "And", "Or",  "Xor", "Equal", "Less", "LessOrEqual"};
  GraphWriter& graph = layer.graph;
  std::vector<Name> operands{layer.x(), layer.inputs[1].real};
  if (elementwise.kind >= Kind::And && elementwise.kind <= Kind::Xor) {
    for (Name& operand : operands) operand = graph.node("Greater", {operand, graph.scalar(0)});
  }
  if (elementwise.kind == Kind::PRelu && layer.shape() != layer.output_shape) {
    operands[0] = graph.node("Expand", {operands[0], graph.list(layer.output_shape)});
  }
  Name result = graph.main_node(kTypes.at(static_cast<size_t>(elementwise.kind)), operands);
  if (elementwise.kind >= Kind::And) result = graph.cast(result, ElementType::Float32);
  return write_activation(graph, result, elementwise.activation);
}

Name write_layer(const LayerContext& layer, const op::Activate& activate) {
  return write_activation(layer.graph, layer.x(), activate.activation);
}

Name write_layer(const LayerContext& layer, const op::ScaleShift& affine) {
  GraphWriter& graph = layer.graph;
  Name result = graph.main_node("Mul", {layer.x(), along_axes(layer, affine.scale, affine.axis, affine.axis)});
  if (!holds_only(affine.shift, 0)) {
    result = graph.node("Add", {result, along_axes(layer, affine.shift, affine.axis, affine.axis)});
  }
  return write_activation(graph, result, affine.activation);
}

Name write_layer(const LayerContext& layer, const op::Reduce& reduce) {
  using Kind = op::Reduce::Kind;
  constexpr std::array kTypes{"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd", "ArgMax", "ArgMin"};
  GraphWriter& graph = layer.graph;
  const char* type = kTypes.at(static_cast<size_t>(reduce.kind));
  if (reduce.kind >= Kind::ArgMax) {
    const Name run = with_merged_axes(layer, reduce.first_axis, reduce.last_axis);
    const Name position = graph.main_node(type, {run}, {{"axis", int64_t{reduce.first_axis}}});
    return graph.reshape(graph.cast(position, ElementType::Float32), layer.output_shape);
  }
  if (reduce.kind == Kind::Mean && reduce.first_axis == 2 && reduce.last_axis == 3 && layer.shape().size() == 4) {
    return graph.main_node("GlobalAveragePool", {layer.x()});
  }
  return graph.main_node(type, {layer.x()}, {{"axes", axes_between(reduce.first_axis, reduce.last_axis)}});
}

Name write_layer(const LayerContext& layer, const op::Softmax& softmax) {
  const Name run = with_merged_axes(layer, softmax.first_axis, softmax.last_axis);
  const Name result = layer.graph.main_node(softmax.logarithm ? "LogSoftmax" : "Softmax", {run},
                                            {{"axis", int64_t{softmax.first_axis}}});
  return softmax.first_axis == softmax.last_axis ? result : layer.graph.reshape(result, layer.output_shape);
}

Name write_layer(const LayerContext& layer, const op::LayerNorm& norm) {
  GraphWriter& graph = layer.graph;
  if (norm.last_axis + 1 == std::ssize(layer.shape())) {
    const Shape normalised(layer.shape().begin() + norm.first_axis, layer.shape().end());
    const std::vector<float> ones(element_count(normalised), 1);
    std::vector<Name> operands{layer.x(), graph.constant(normalised, norm.gain.empty() ? ones : norm.gain)};
    if (!norm.bias.empty()) operands.push_back(graph.constant(normalised, norm.bias));
    graph.require_opset(17);
    return graph.main_node("LayerNormalization", operands,
                           {{"axis", int64_t{norm.first_axis}}, {"epsilon", norm.epsilon}});
  }
  const Attributes axes{{"axes", axes_between(norm.first_axis, norm.last_axis)}};
  const Name centred = graph.node("Sub", {layer.x(), graph.node("ReduceMean", {layer.x()}, axes)});
  const Name variance = graph.node("ReduceMean", {graph.node("Mul", {centred, centred})}, axes);
  const Name deviation = graph.node("Sqrt", {graph.node("Add", {variance, graph.scalar(norm.epsilon)})});
  Name result = graph.main_node("Div", {centred, deviation});
  if (norm.gain.empty()) return result;
  result = graph.node("Mul", {result, along_axes(layer, norm.gain, norm.first_axis, norm.last_axis)});
  return graph.node("Add", {result, along_axes(layer, norm.bias, norm.first_axis, norm.last_axis)});
}

Name write_layer(const LayerContext& layer, const op::Lrn& lrn) {
  GraphWriter& graph = layer.graph;
  const Shape& shape = layer.shape();
  const Attributes attributes{
      {"size", int64_t{lrn.size}}, {"alpha", lrn.alpha}, {"beta", lrn.beta}, {"bias", lrn.bias}};
  if (lrn.size % 2 == 0) graph.note("ONNX Runtime cannot run an LRN over an even number of channels.");
  if (shape.size() == 4) return graph.main_node("LRN", {layer.x()}, attributes);
  // ONNX Runtime takes only two-dimensional maps.
  const Name maps = graph.reshape(layer.x(), {shape[0], shape[1], 1, element_count(std::span(shape).subspan(2))});
  return graph.reshape(graph.main_node("LRN", {maps}, attributes), shape);
}

}  // namespace layerscope::onnx_export
