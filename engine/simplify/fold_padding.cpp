#include <algorithm>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

/// Far below what a convolution's shape rule allows, and far above any real padding.
constexpr int64_t kWidestFoldedPadding = 1 << 16;

/// Moves the filled ends of a spatial axis into the window. Says whether there were any.
bool move_ends(std::vector<int32_t>& indices, op::Window& window, size_t axis) {
  const auto reads = [](int32_t index) { return index != op::Remap::kFill; };
  const int64_t before = std::ranges::find_if(indices, reads) - indices.begin();
  const int64_t after = std::find_if(indices.rbegin(), indices.rend(), reads) - indices.rbegin();
  const int64_t padding = before + after + window.pad_begin[axis] + window.pad_end[axis];
  if (before + after == 0 || before == std::ssize(indices) || padding > kWidestFoldedPadding) return false;
  indices = {indices.begin() + before, indices.end() - after};
  window.pad_begin[axis] += before;
  window.pad_end[axis] += after;
  return true;
}

}  // namespace

void fold_padding(Rewriter& graph, Layer& layer) {
  auto* convolution = operation_of<op::Convolution>(&layer);
  if (convolution == nullptr || convolution->transposed || convolution->padding != op::Padding::Zero) return;
  const ValueId padded = layer.inputs[0];
  Layer* before = graph.reads(padded) == 1 ? mover_of(graph, padded) : nullptr;
  auto* remap = operation_of<op::Remap>(before);
  if (remap == nullptr || remap->fill != 0 || graph.value(padded).given_format.axis >= 2) return;

  for (size_t axis = 2; axis < remap->axes.size(); ++axis) {
    std::vector<int32_t>& indices = remap->axes[axis].indices;
    if (move_ends(indices, convolution->window, axis - 2)) graph.value(padded).shape[axis] = std::ssize(indices);
  }
  // Whatever else the movement did, such as a transpose, stays.
  if (!is_identity(*remap, graph.shape(before->inputs[0]))) return inherit_format(graph, *before);
  std::vector<ValueId> inputs = layer.inputs;
  inputs[0] = before->inputs[0];
  graph.rewire(layer, std::move(inputs));
}

}  // namespace layerscope::simplification
