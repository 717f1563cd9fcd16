#include <algorithm>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

/// x − mean(x) over some axes.
struct Centred {
  ValueId input = 0;
  int first_axis = 0;
  int last_axis = 0;

  bool operator==(const Centred&) const = default;
};

std::optional<Centred> mean_in(Layer* layer) {
  const auto* reduce = operation_of<op::Reduce>(layer);
  if (reduce == nullptr || reduce->kind != op::Reduce::Kind::Mean) return std::nullopt;
  return Centred{layer->inputs[0], reduce->first_axis, reduce->last_axis};
}

std::optional<Centred> as_centred(const Rewriter& graph, ValueId value) {
  Layer* difference = graph.exact_producer(value);
  if (!is_elementwise(difference, op::Elementwise::Kind::Subtract)) return std::nullopt;
  const std::optional<Centred> mean = mean_in(graph.exact_producer(difference->inputs[1]));
  return mean && mean->input == difference->inputs[0] ? mean : std::nullopt;
}

/// Epsilon, if the value is √(mean(centred²) + epsilon).
std::optional<float> epsilon_in(const Rewriter& graph, ValueId deviation, const Centred& centred) {
  Layer* root = graph.exact_producer(deviation);
  if (!is_activate(root, Activation::Kind::Sqrt)) return std::nullopt;
  const Affine padded = peel_affine(graph, root->inputs[0]);
  const std::optional<Centred> variance = mean_in(graph.exact_producer(padded.input));
  if (padded.scale != 1 || !variance || variance->first_axis != centred.first_axis ||
      variance->last_axis != centred.last_axis) {
    return std::nullopt;
  }
  Layer* square = graph.exact_producer(variance->input);
  if (!is_elementwise(square, op::Elementwise::Kind::Multiply)) return std::nullopt;
  const auto is_centred = [&](ValueId factor) { return as_centred(graph, factor) == centred; };
  if (!std::ranges::all_of(square->inputs, is_centred)) return std::nullopt;
  return static_cast<float>(padded.shift);
}

/// Numerator and denominator of a ÷ b or a · (1/b).
std::optional<std::pair<ValueId, ValueId>> as_quotient(const Rewriter& graph, Layer& layer) {
  if (is_elementwise(&layer, op::Elementwise::Kind::Divide)) return std::pair{layer.inputs[0], layer.inputs[1]};
  if (!is_elementwise(&layer, op::Elementwise::Kind::Multiply)) return std::nullopt;
  for (const int side : {0, 1}) {
    Layer* factor = graph.exact_producer(layer.inputs[side]);
    if (is_activate(factor, Activation::Kind::Reciprocal)) return std::pair{layer.inputs[1 - side], factor->inputs[0]};
  }
  return std::nullopt;
}

/// What the layer does to each of the norm's elements, if that is a scale and a shift.
std::optional<op::ScaleShift> gain_in(Rewriter& graph, Layer& layer, const op::LayerNorm& norm) {
  if (is_activated(layer)) return std::nullopt;
  const Shape& shape = graph.shape(layer.inputs[0]);
  if (const auto* affine = operation_of<op::ScaleShift>(&layer)) {
    const bool fits = affine->scale.size() == 1 || (affine->axis == norm.first_axis && affine->axis == norm.last_axis);
    return fits ? std::optional(*affine) : std::nullopt;
  }
  const bool adds = is_elementwise(&layer, op::Elementwise::Kind::Add);
  if (!adds && !is_elementwise(&layer, op::Elementwise::Kind::Multiply)) return std::nullopt;
  const Tensor* constant = exact_constant(graph, layer.inputs[1]);
  if (constant == nullptr || norm.last_axis + 1 != std::ssize(shape) ||
      constant->shape != Shape(shape.begin() + norm.first_axis, shape.end())) {
    return std::nullopt;
  }
  return adds ? op::ScaleShift{0, {1}, constant->values} : op::ScaleShift{0, constant->values, {0}};
}

}  // namespace

void find_layer_norm(Rewriter& graph, Layer& layer) {
  const auto quotient = as_quotient(graph, layer);
  if (!quotient) return;
  const std::optional<Centred> centred = as_centred(graph, quotient->first);
  if (!centred) return;
  const std::optional<float> epsilon = epsilon_in(graph, quotient->second, *centred);
  if (!epsilon) return;
  layer.operation = op::LayerNorm{centred->first_axis, centred->last_axis, *epsilon};
  layer.kind = "layer norm";
  graph.rewire(layer, {centred->input});
}

void fold_layer_norm_gain(Rewriter& graph, Layer& layer) {
  Layer* host = graph.private_producer(layer.inputs[0]);
  auto* norm = operation_of<op::LayerNorm>(host);
  const std::optional<op::ScaleShift> gain = norm != nullptr ? gain_in(graph, layer, *norm) : std::nullopt;
  if (!gain) return;
  const std::span<const int64_t> shape = graph.shape(layer.inputs[0]);
  const auto count = static_cast<size_t>(element_count(shape.first(norm->last_axis + 1).subspan(norm->first_axis)));
  norm->gain.resize(count, 1);
  norm->bias.resize(count, 0);
  for (size_t index = 0; index < count; ++index) {
    norm->gain[index] *= entry(gain->scale, index);
    norm->bias[index] = norm->bias[index] * entry(gain->scale, index) + entry(gain->shift, index);
  }
  graph.absorb(*host, layer);
}

}  // namespace layerscope::simplification
