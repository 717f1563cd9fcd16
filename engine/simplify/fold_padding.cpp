#include <algorithm>
#include <tuple>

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

/// The padding before and after an axis of the size, if the indices are that axis with such a border.
std::optional<std::pair<int64_t, int64_t>> border_of(const std::vector<int32_t>& indices, int64_t size,
                                                     op::Padding padding) {
  const bool reflects = padding == op::Padding::Reflect;
  const int64_t before = reflects ? indices[0] : std::ranges::count(indices, 0) - 1;
  const int64_t after = std::ssize(indices) - size - before;
  if (std::min(before, after) < 0 || std::max(before, after) >= (reflects ? size : kWidestFoldedPadding)) return {};
  for (int64_t position = -before; position < size + after; ++position) {
    const int64_t mirrored = size - 1 - std::abs(size - 1 - std::abs(position));
    if (indices[position + before] != (reflects ? mirrored : std::clamp<int64_t>(position, 0, size - 1))) return {};
  }
  return std::pair(before, after);
}

/// The window with the movement's border as its padding, if the movement does nothing else.
std::optional<op::Window> with_border(op::Window window, const op::Remap& remap, const Shape& input,
                                      op::Padding padding) {
  if (!std::ranges::is_sorted(remap.axes, {}, &op::Remap::Axis::source)) return std::nullopt;
  if (!is_whole(remap.axes[0], input[0]) || !is_whole(remap.axes[1], input[1])) return std::nullopt;
  for (size_t axis = 0; axis < window.kernel.size(); ++axis) {
    const auto border = border_of(remap.axes[axis + 2].indices, input[axis + 2], padding);
    if (!border || window.pad_begin[axis] != 0 || window.pad_end[axis] != 0) return std::nullopt;
    std::tie(window.pad_begin[axis], window.pad_end[axis]) = *border;
  }
  return window;
}

}  // namespace

void fold_border(Rewriter& graph, Layer& layer) {
  auto* convolution = operation_of<op::Convolution>(&layer);
  if (convolution == nullptr || convolution->transposed || graph.reads(layer.inputs[0]) != 1) return;
  Layer* before = mover_of(graph, layer.inputs[0]);
  const auto* remap = operation_of<op::Remap>(before);
  if (remap == nullptr) return;
  for (const op::Padding padding : {op::Padding::Edge, op::Padding::Reflect}) {
    std::optional<op::Window> window =
        with_border(convolution->window, *remap, graph.shape(before->inputs[0]), padding);
    if (!window) continue;
    convolution->window = std::move(*window);
    convolution->padding = padding;
    std::vector<ValueId> inputs = layer.inputs;
    inputs[0] = before->inputs[0];
    return graph.rewire(layer, std::move(inputs));
  }
}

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
