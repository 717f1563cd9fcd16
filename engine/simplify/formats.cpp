#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"
#include "engine/simplify/simplify.h"

namespace layerscope::simplification {
namespace {

bool only_moves(Layer* layer) {
  const auto* pool = operation_of<op::Pool>(layer);
  return operation_of<op::Reshape>(layer) != nullptr || operation_of<op::Remap>(layer) != nullptr ||
         (pool != nullptr && pool->kind == op::Pool::Kind::Max);
}

/// Each row's magnitude, if every row holds just that number and its negative.
std::optional<std::vector<float>> row_magnitudes(const Tensor& weights) {
  const size_t length = weights.values.size() / weights.shape[0];
  std::vector<float> magnitudes;
  for (size_t start = 0; start < weights.values.size(); start += length) {
    const auto row = std::span(weights.values).subspan(start, length);
    const float magnitude = std::abs(row[0]);
    const auto matches = [&](float weight) { return std::abs(weight) == magnitude; };
    if (!std::isnormal(magnitude) || !std::ranges::all_of(row, matches)) return std::nullopt;
    magnitudes.push_back(magnitude);
  }
  return magnitudes;
}

/// One weight a row, or a box filter, fits one bit by accident.
bool looks_trained(const Tensor& weights) {
  const auto [least, most] = std::ranges::minmax(weights.values);
  return std::ssize(weights.values) > weights.shape[0] && least < 0 && most > 0;
}

}  // namespace

Rule drop_repeated_converts() {
  return [last_rounding = std::unordered_map<ValueId, ValueId>()](Rewriter& graph, Layer& layer) mutable {
    if (operation_of<op::Convert>(&layer) == nullptr) return;
    const ValueId input = layer.inputs[0];
    const Value& output = graph.value(layer.outputs[0]);
    const auto sibling = last_rounding.find(input);
    if (!is_rounded(output) || output.given_format == graph.value(input).given_format) {
      graph.bypass(layer, input);
    } else if (sibling != last_rounding.end() && graph.producer(sibling->second) != nullptr &&
               graph.value(sibling->second).given_format == output.given_format) {
      graph.bypass(layer, sibling->second);
    } else {
      last_rounding[input] = layer.outputs[0];
    }
  };
}

void inherit_format(Rewriter& graph, Layer& layer) {
  const Value& input = graph.value(layer.inputs[0]);
  Value& output = graph.value(layer.outputs[0]);
  if (!is_rounded(input) || is_rounded(output)) return;
  if (auto format = carried_format(graph, layer, input.given_format)) output.given_format = std::move(*format);
}

void fold_convert(Rewriter& graph, Layer& layer) {
  if (operation_of<op::Convert>(&layer) == nullptr || layer.kind == kSeparateConversionKind) return;
  const Format& format = graph.value(layer.outputs[0]).given_format;
  // Rounding commutes with moving and selecting, so the layer that computes the numbers rounds them.
  std::vector<ValueId> path{layer.inputs[0]};
  Layer* maker = graph.private_producer(path.back());
  while (only_moves(maker)) {
    if (format.per_channel() || !carried_format(graph, *maker, format)) return;
    path.push_back(maker->inputs[0]);
    maker = graph.private_producer(path.back());
  }
  if (maker == nullptr) return;
  for (const ValueId value : path) graph.value(value).given_format = format;
  move_sources(layer.sources, maker->sources);
  graph.absorb(*graph.producer(path.front()), layer);
}

void find_sign_weights(Rewriter& graph, Layer& layer) {
  op::Weights* weights = product_weights(&layer);
  if (weights == nullptr || weights->given_format.encoding != Encoding::Float32) return;
  std::optional<std::vector<float>> scales = row_magnitudes(*weights->tensor);
  const bool reads_signs = graph.value(layer.inputs[0]).given_format.encoding == Encoding::Sign;
  if (!scales || !(reads_signs || looks_trained(*weights->tensor))) return;
  if (all_equal(*scales, scales->front())) scales->resize(1);
  weights->given_format = Format::sign(std::move(*scales));
}

}  // namespace layerscope::simplification
