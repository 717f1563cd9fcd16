#include <algorithm>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

/// The one movement that does both, unless they fill with different numbers.
std::optional<op::Remap> compose(const op::Remap& first, op::Remap second) {
  if (has_fill(first)) {
    if (has_fill(second) && first.fill != second.fill) return std::nullopt;
    second.fill = first.fill;
  }
  for (op::Remap::Axis& axis : second.axes) {
    const op::Remap::Axis& inner = first.axes[axis.source];
    axis.source = inner.source;
    for (int32_t& index : axis.indices) index = index == op::Remap::kFill ? index : inner.indices[index];
  }
  return second;
}

}  // namespace

void merge_reshapes(Rewriter& graph, Layer& layer) {
  if (operation_of<op::Reshape>(&layer) == nullptr) return;
  Layer* before = mover_of(graph, layer.inputs[0]);
  if (operation_of<op::Reshape>(before) != nullptr) graph.rewire(layer, before->inputs);
  if (graph.shape(layer.inputs[0]) == graph.shape(layer.outputs[0])) graph.bypass(layer, layer.inputs[0]);
}

void merge_remaps(Rewriter& graph, Layer& layer) {
  auto* remap = operation_of<op::Remap>(&layer);
  if (remap == nullptr) return;
  Layer* before = mover_of(graph, layer.inputs[0]);
  if (const auto* first = operation_of<op::Remap>(before)) {
    std::optional<op::Remap> both = compose(*first, *remap);
    // While others read the first result, doing its work again here gains nothing, unless the two cancel.
    if (both && (graph.reads(layer.inputs[0]) == 1 || is_identity(*both, graph.shape(before->inputs[0])))) {
      *remap = std::move(*both);
      if (layer.kind != before->kind) layer.kind = "rearrange";
      graph.rewire(layer, before->inputs);
    }
  }
  if (is_identity(*remap, graph.shape(layer.inputs[0]))) graph.bypass(layer, layer.inputs[0]);
}

void reshape_in_place_of_transpose(Rewriter& graph, Layer& layer) {
  const auto* remap = operation_of<op::Remap>(&layer);
  if (remap == nullptr || !is_transpose(*remap, graph.shape(layer.inputs[0]))) return;
  std::vector<int> order;
  for (const op::Remap::Axis& axis : remap->axes) {
    if (axis.indices.size() > 1) order.push_back(axis.source);
  }
  if (std::ranges::is_sorted(order)) layer.operation = op::Reshape{graph.shape(layer.outputs[0])};
}

}  // namespace layerscope::simplification
