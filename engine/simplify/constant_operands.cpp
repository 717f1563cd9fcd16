#include <cmath>
#include <limits>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

using Arithmetic = op::Elementwise::Kind;

/// Whether the last bit of an input can change the result by a whole step.
bool has_steps(const Operation& operation) {
  using enum Activation::Kind;
  const auto rounds = [](const Activation& activation) {
    return activation.kind == Floor || activation.kind == Ceil || activation.kind == Round || activation.kind == Not;
  };
  return std::visit(
      Overloaded{
          [&](const op::Activate& activate) { return rounds(activate.activation); },
          [&](const op::Elementwise& binary) { return binary.kind >= Arithmetic::And || rounds(binary.activation); },
          [](const auto&) { return false; },
      },
      operation);
}

bool hands_elements_on(const Operation& operation) {
  return std::holds_alternative<op::Elementwise>(operation) || std::holds_alternative<op::Activate>(operation) ||
         std::holds_alternative<op::Reshape>(operation) || std::holds_alternative<op::Remap>(operation) ||
         std::holds_alternative<op::Concat>(operation) || std::holds_alternative<op::ScaleShift>(operation);
}

/// The values whose arithmetic must stay as it is written: ⌊41 / 41⌋ is 1, but ⌊41 · (1/41)⌋ is 0.
std::vector<bool> exact_values(const Graph& graph) {
  std::vector<bool> exact(graph.values.size());
  for (const Port& output : graph.outputs) {
    if (output.type >= DataType::Int8) exact[output.value] = true;
  }
  for (auto layer = graph.layers.rbegin(); layer != graph.layers.rend(); ++layer) {
    if (std::holds_alternative<op::Gather>(layer->operation)) exact[layer->inputs[1]] = true;
    if (has_steps(layer->operation)) exact[layer->outputs[0]] = true;
    if (!exact[layer->outputs[0]] || !hands_elements_on(layer->operation)) continue;
    for (const ValueId input : layer->inputs) exact[input] = true;
  }
  return exact;
}

std::optional<op::ScaleShift> as_scale_shift(const op::Elementwise& binary, std::vector<float> numbers,
                                             bool constant_first, int axis) {
  op::ScaleShift affine{axis, std::vector<float>(numbers.size(), 1), std::vector<float>(numbers.size(), 0),
                        binary.activation};
  if (binary.kind == Arithmetic::Subtract) {
    for (float& number : constant_first ? affine.scale : numbers) number = -number;
  } else if (binary.kind == Arithmetic::Divide && !constant_first) {
    for (float& number : numbers) {
      number = 1 / number;
      if (!std::isnormal(number)) return std::nullopt;
    }
  } else if (binary.kind != Arithmetic::Add && binary.kind != Arithmetic::Multiply) {
    return std::nullopt;
  }
  const bool shifts = binary.kind == Arithmetic::Add || binary.kind == Arithmetic::Subtract;
  (shifts ? affine.shift : affine.scale) = std::move(numbers);
  return affine;
}

std::optional<Activation> as_activation(Arithmetic kind, float number, bool constant_first) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (kind == Arithmetic::Max) return Activation{Activation::Kind::Clamp, number, kInfinity};
  if (kind == Arithmetic::Min) return Activation{Activation::Kind::Clamp, -kInfinity, number};
  if (constant_first) {
    if (kind == Arithmetic::Divide && number == 1) return Activation{Activation::Kind::Reciprocal};
  } else if (kind == Arithmetic::PRelu) {
    return Activation{Activation::Kind::LeakyRelu, number};
  } else if (kind == Arithmetic::Power && number == 0.5F) {
    return Activation{Activation::Kind::Sqrt};
  }
  return std::nullopt;
}

void lower_constant_operand(Rewriter& graph, Layer& layer, op::Elementwise binary) {
  const bool constant_first = exact_constant(graph, layer.inputs[1]) == nullptr;
  const Tensor* constant = exact_constant(graph, layer.inputs[constant_first ? 0 : 1]);
  const ValueId input = layer.inputs[constant_first ? 1 : 0];
  if (constant == nullptr || graph.shape(input) != graph.shape(layer.outputs[0])) return;
  const std::optional<int> axis = varying_axis(constant->shape, graph.shape(input).size());
  if (!axis || !all_finite(constant->values)) return;

  std::vector<float> numbers = constant->values;
  if (all_equal(numbers, numbers[0])) numbers.resize(1);
  const bool plain_scalar = numbers.size() == 1 && !is_activated(layer);
  if (auto affine = as_scale_shift(binary, numbers, constant_first, *axis)) {
    layer.operation = std::move(*affine);
    graph.rewire(layer, {input});
  } else if (const auto activation = as_activation(binary.kind, numbers[0], constant_first);
             activation && plain_scalar) {
    layer.operation = op::Activate{*activation};
    graph.rewire(layer, {input});
  } else if (plain_scalar && binary.kind == Arithmetic::Power && !constant_first && numbers[0] == 2) {
    layer.operation = op::Elementwise{Arithmetic::Multiply};
    graph.rewire(layer, {input, input});
  }
}

}  // namespace

Rule lower_constant_operands(const Graph& graph) {
  return [exact = exact_values(graph)](Rewriter& rewriter, Layer& layer) {
    const auto* binary = operation_of<op::Elementwise>(&layer);
    if (binary != nullptr && !exact[layer.outputs[0]]) lower_constant_operand(rewriter, layer, *binary);
  };
}

}  // namespace layerscope::simplification
