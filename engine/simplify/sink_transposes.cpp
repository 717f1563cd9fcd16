#include <algorithm>
#include <utility>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

using AxisOrder = std::vector<int>;

/// The axes of the transpose that makes the value; empty if none does.
AxisOrder transposition_of(const Rewriter& graph, ValueId value) {
  Layer* layer = graph.exact_producer(value);
  const auto* remap = operation_of<op::Remap>(layer);
  AxisOrder order;
  if (remap == nullptr || !is_transpose(*remap, graph.shape(layer->inputs[0]))) return order;
  for (const op::Remap::Axis& axis : remap->axes) order.push_back(axis.source);
  return order;
}

/// The shape that the transpose turns into this one, which may lack leading axes as in broadcasting.
Shape untransposed(const Shape& shape, const AxisOrder& order) {
  Shape result(order.size(), 1);
  const size_t missing = order.size() - shape.size();
  for (size_t axis = 0; axis < shape.size(); ++axis) result[order[missing + axis]] = shape[axis];
  return result;
}

bool commutes_with_transposes(const Operation& operation) {
  return std::holds_alternative<op::Activate>(operation) || std::holds_alternative<op::ScaleShift>(operation) ||
         std::holds_alternative<op::Elementwise>(operation) || std::holds_alternative<op::Convert>(operation) ||
         std::holds_alternative<op::Concat>(operation);
}

/// A constant that varies along one axis keeps the order of its numbers however it is transposed.
bool can_untranspose(Rewriter& graph, ValueId input, const AxisOrder& order) {
  const Tensor* constant = exact_constant(graph, input);
  if (constant == nullptr) return transposition_of(graph, input) == order;
  return constant->shape.size() <= order.size() && varying_axis(constant->shape, order.size()).has_value();
}

ValueId untranspose(Rewriter& graph, ValueId input, const AxisOrder& order) {
  const Tensor* constant = exact_constant(graph, input);
  if (constant == nullptr) return graph.producer(input)->inputs[0];
  const Shape shape = untransposed(constant->shape, order);
  return graph.add_value({shape, std::make_shared<const Tensor>(Tensor{shape, constant->values})});
}

void untranspose_axis(Layer& layer, const AxisOrder& order) {
  if (auto* concat = operation_of<op::Concat>(&layer)) concat->axis = order[concat->axis];
  auto* affine = operation_of<op::ScaleShift>(&layer);
  if (affine != nullptr && affine->scale.size() > 1) affine->axis = order[affine->axis];
}

}  // namespace

void sink_transposes(Rewriter& graph, Layer& layer) {
  if (!commutes_with_transposes(layer.operation)) return;
  // One transpose has to go for the one that is added.
  const auto moved = std::ranges::find_if(
      layer.inputs, [&](ValueId input) { return graph.reads(input) == 1 && !transposition_of(graph, input).empty(); });
  if (moved == layer.inputs.end()) return;
  const AxisOrder order = transposition_of(graph, *moved);
  if (!std::ranges::all_of(layer.inputs, [&](ValueId input) { return can_untranspose(graph, input, order); })) return;

  Value& output = graph.value(layer.outputs[0]);
  Value between{untransposed(output.shape, order), nullptr, std::exchange(output.given_format, {})};
  if (between.given_format.per_channel()) between.given_format.axis = order[between.given_format.axis];
  Layer& old = *graph.producer(*moved);
  Layer transpose{old.name, old.kind, std::exchange(old.sources, {}), op::Remap::transpose(between.shape, order)};

  std::vector<ValueId> inputs = layer.inputs;
  for (ValueId& input : inputs) input = untranspose(graph, input, order);
  untranspose_axis(layer, order);
  graph.rewire(layer, std::move(inputs));
  graph.append(std::move(transpose), graph.add_value(std::move(between)));
}

}  // namespace layerscope::simplification
