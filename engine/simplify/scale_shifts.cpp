#include <algorithm>
#include <cmath>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

std::optional<op::ScaleShift> compose(const op::ScaleShift& first, const op::ScaleShift& second) {
  if (first.scale.size() > 1 && second.scale.size() > 1 && first.axis != second.axis) return std::nullopt;
  op::ScaleShift both{.axis = first.scale.size() > 1 ? first.axis : second.axis, .activation = second.activation};
  for (size_t channel = 0; channel < std::max(first.scale.size(), second.scale.size()); ++channel) {
    const double scale = entry(second.scale, channel);
    both.scale.push_back(static_cast<float>(scale * entry(first.scale, channel)));
    both.shift.push_back(static_cast<float>(scale * entry(first.shift, channel) + entry(second.shift, channel)));
  }
  if (!all_finite(both.scale) || !all_finite(both.shift)) return std::nullopt;
  return both;
}

/// Allows for the rounding in a product such as 6 · (1/6).
bool changes_nothing(const op::ScaleShift& affine) {
  return all_equal(affine.shift, 0) &&
         std::ranges::all_of(affine.scale, [](float scale) { return std::abs(scale - 1) < 5e-7F; });
}

}  // namespace

void find_sum_pool(Rewriter& graph, Layer& layer) {
  const std::optional<Affine> affine = affine_of(&layer);
  Layer* host = affine ? graph.private_producer(affine->input) : nullptr;
  auto* pool = operation_of<op::Pool>(host);
  if (pool == nullptr || pool->kind != op::Pool::Kind::Average || !pool->count_padding || pool->round_up) return;
  if (affine->shift != 0 || affine->scale != static_cast<double>(element_count(pool->window.kernel))) return;
  pool->kind = op::Pool::Kind::Sum;
  host->kind = "sum pool";
  graph.absorb(*host, layer);
}

void merge_scale_shifts(Rewriter& graph, Layer& layer) {
  auto* affine = operation_of<op::ScaleShift>(&layer);
  if (affine == nullptr) return;
  Layer* before = graph.private_producer(layer.inputs[0]);
  const auto* first = operation_of<op::ScaleShift>(before);
  if (auto both = first != nullptr && !is_activated(*before) ? compose(*first, *affine) : std::nullopt) {
    *affine = std::move(*both);
    layer.name = before->name;
    if (layer.kind != before->kind) layer.kind = "scale and shift";
    graph.rewire(layer, before->inputs);
  }
  if (changes_nothing(*affine) && !is_activated(layer)) graph.bypass(layer, layer.inputs[0]);
}

}  // namespace layerscope::simplification
