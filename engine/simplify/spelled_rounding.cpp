#include <algorithm>
#include <cmath>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

using Arithmetic = op::Elementwise::Kind;

/// The second operand of `input ∘ constant`, where that has one number, or one for each index along an axis.
struct ChannelConstant {
  ValueId input = 0;
  int axis = 0;
  std::vector<float> numbers;
};

std::optional<ChannelConstant> constant_in(Rewriter& graph, Layer* layer, Arithmetic kind) {
  if (!is_elementwise(layer, kind)) return std::nullopt;
  const Tensor* constant = exact_constant(graph, layer->inputs[1]);
  const Shape& shape = graph.shape(layer->inputs[0]);
  if (constant == nullptr || shape != graph.shape(layer->outputs[0])) return std::nullopt;
  const std::optional<int> axis = varying_axis(constant->shape, shape.size());
  if (!axis) return std::nullopt;
  return ChannelConstant{layer->inputs[0], *axis, constant->values};
}

/// The same codes, read as the numbers code − zero.
Format in_steps(const Format& format, const std::vector<int32_t>& zeros) {
  const size_t count = std::ranges::count(zeros, zeros[0]) == std::ssize(zeros) ? 1 : zeros.size();
  return Format::integer(format.lowest, format.highest, std::vector<float>(count, 1),
                         {zeros.begin(), zeros.begin() + count}, format.axis);
}

op::ScaleShift to_codes(const Format& format) {
  op::ScaleShift affine{format.axis, format.scales, {format.zeros.begin(), format.zeros.end()}};
  for (float& scale : affine.scale) scale = 1 / scale;
  return affine;
}

/// The layer that makes `value` as the codes of its input, with or without their zero points.
Layer* decoder_of(Rewriter& graph, ValueId value, bool with_zeros) {
  Layer* layer = graph.producer(value);
  const auto* affine = operation_of<op::ScaleShift>(layer);
  if (affine == nullptr || is_activated(*layer)) return nullptr;
  const Format& format = graph.value(layer->inputs[0]).given_format;
  if (format.encoding != Encoding::Integer) return nullptr;
  const op::ScaleShift codes = to_codes(format);
  const bool matches = affine->axis == codes.axis && affine->scale == codes.scale &&
                       (with_zeros ? affine->shift == codes.shift : all_equal(affine->shift, 0)) &&
                       graph.value(value).given_format == in_steps(format, with_zeros ? std::vector{0} : format.zeros);
  return matches ? layer : nullptr;
}

/// Divide, round, [add zero points,] [clip,] then round to codes with a scale of 1.
void join_quantising(Rewriter& graph, Layer& layer) {
  const Format codes = graph.value(layer.outputs[0]).given_format;
  if (operation_of<op::Convert>(&layer) == nullptr || codes.encoding != Encoding::Integer) return;
  if (codes.scales != std::vector<float>{1} || codes.zeros[0] != 0) return;
  auto lowest = static_cast<float>(codes.lowest);
  auto highest = static_cast<float>(codes.highest);
  Layer* step = graph.private_producer(layer.inputs[0]);
  if (is_activate(step, Activation::Kind::Clamp)) {
    lowest = std::max(lowest, activation_of(*step)->alpha);
    highest = std::min(highest, activation_of(*step)->beta);
    step = graph.private_producer(step->inputs[0]);
  }
  const std::optional<ChannelConstant> zeros = constant_in(graph, step, Arithmetic::Add);
  if (zeros) step = graph.private_producer(zeros->input);
  if (!is_activate(step, Activation::Kind::Round)) return;
  const auto scales = constant_in(graph, graph.private_producer(step->inputs[0]), Arithmetic::Divide);
  if (!scales || (zeros && (zeros->axis != scales->axis || zeros->numbers.size() != scales->numbers.size()))) return;

  const std::vector<float> points = zeros ? zeros->numbers : std::vector<float>(scales->numbers.size());
  const auto is_code = [&](float code) { return code == std::floor(code) && code >= lowest && code <= highest; };
  const auto is_scale = [](float scale) { return scale > 0 && std::isnormal(scale) && std::isnormal(1 / scale); };
  if (!(lowest < highest) || !is_code(lowest) || !is_code(highest) || !std::ranges::all_of(points, is_code) ||
      !std::ranges::all_of(scales->numbers, is_scale)) {
    return;
  }
  const Format format = Format::integer(static_cast<int32_t>(lowest), static_cast<int32_t>(highest), scales->numbers,
                                        {points.begin(), points.end()}, scales->axis);
  graph.value(layer.outputs[0]).given_format = in_steps(format, {0});
  graph.rewire(layer, {scales->input});
  graph.append({layer.name + "/codes", "codes", {}, to_codes(format)},
               graph.add_value({graph.shape(scales->input), nullptr, format}));
}

void join_centring(Rewriter& graph, Layer& layer) {
  const std::optional<ChannelConstant> zeros = constant_in(graph, &layer, Arithmetic::Subtract);
  Layer* decoder = zeros ? decoder_of(graph, zeros->input, true) : nullptr;
  if (decoder == nullptr || is_rounded(graph.value(layer.outputs[0]))) return;
  const Format& format = graph.value(decoder->inputs[0]).given_format;
  op::ScaleShift affine = to_codes(format);
  if (zeros->axis != affine.axis || zeros->numbers != affine.shift) return;
  std::ranges::fill(affine.shift, 0);
  layer.operation = std::move(affine);
  layer.kind = decoder->kind;
  graph.value(layer.outputs[0]).given_format = in_steps(format, format.zeros);
  graph.rewire(layer, decoder->inputs);
}

void join_dequantising(Rewriter& graph, Layer& layer) {
  const std::optional<ChannelConstant> scales = constant_in(graph, &layer, Arithmetic::Multiply);
  Layer* decoder = scales ? decoder_of(graph, scales->input, false) : nullptr;
  if (decoder == nullptr) return;
  const Format& format = graph.value(decoder->inputs[0]).given_format;
  if (scales->axis == format.axis && scales->numbers == format.scales) graph.bypass(layer, decoder->inputs[0]);
}

}  // namespace

void find_spelled_rounding(Rewriter& graph, Layer& layer) {
  join_quantising(graph, layer);
  join_centring(graph, layer);
  join_dequantising(graph, layer);
}

}  // namespace layerscope::simplification
