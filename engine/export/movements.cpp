#include <algorithm>

#include "engine/export/layer_context.h"

namespace layerscope::onnx_export {
namespace {

/// The step between neighbours, if it is the same throughout and goes forwards.
std::optional<int64_t> even_step(const Integers& indices) {
  const int64_t step = indices.size() > 1 ? indices[1] - indices[0] : 1;
  const auto is_uneven = [&](int64_t first, int64_t second) { return second - first != step; };
  if (step < 1 || std::ranges::adjacent_find(indices, is_uneven) != indices.end()) return std::nullopt;
  return step;
}

/// Whether each of `size` indices is repeated equally often, in order.
bool repeats_each(const Integers& indices, int64_t size) {
  const int64_t repeats = std::ssize(indices) / size;
  int64_t position = 0;
  return repeats * size == std::ssize(indices) &&
         std::ranges::all_of(indices, [&](int64_t index) { return index == position++ / repeats; });
}

/// Splits a Remap into the operators that runtimes have fast kernels for.
class RemapWriter {
 public:
  RemapWriter(const LayerContext& layer, const op::Remap& remap)
      : graph_(layer.graph), x_(layer.x()), remap_(remap), rank_(std::ssize(remap.axes)) {
    Integers order;
    for (const op::Remap::Axis& axis : remap.axes) order.push_back(axis.source);
    if (!std::ranges::is_sorted(order)) x_ = graph_.main_node("Transpose", {x_}, {{"perm", order}});
    for (int64_t axis = 0; axis < rank_; ++axis) move_along(axis, layer.shape()[order[axis]]);
  }

  Name finish() && {
    if (std::ranges::count(repeats_, 1) < rank_) {
      x_ = graph_.node("Resize", {x_, "", graph_.constant({rank_}, repeats_)},
                       {{"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}});
    }
    if (std::ranges::count(pads_, 0) < 2 * rank_) x_ = padded(pads_);
    return x_;
  }

 private:
  Name padded(const Integers& pads) { return graph_.node("Pad", {x_, graph_.list(pads), graph_.scalar(remap_.fill)}); }

  void move_along(int64_t axis, int64_t size) {
    Integers indices(remap_.axes[axis].indices.begin(), remap_.axes[axis].indices.end());
    const auto reads = [](int64_t index) { return index != op::Remap::kFill; };
    if (const auto first = std::ranges::find_if(indices, reads); first != indices.end()) {
      pads_[axis] = first - indices.begin();
      pads_[rank_ + axis] = std::find_if(indices.rbegin(), indices.rend(), reads) - indices.rbegin();
      indices = Integers(first, indices.end() - pads_[rank_ + axis]);
    }
    if (!std::ranges::all_of(indices, reads)) {
      Integers one_more(2 * rank_);
      one_more[rank_ + axis] = 1;
      x_ = padded(one_more);
      std::ranges::replace(indices, op::Remap::kFill, size++);
    }
    if (repeats_each(indices, size) && (axis >= 2 || std::ssize(indices) == size)) {
      const int64_t repeats = std::ssize(indices) / size;
      repeats_[axis] = static_cast<float>(repeats);
    } else if (const std::optional<int64_t> step = even_step(indices)) {
      x_ = graph_.node("Slice", {x_, graph_.list({indices.front()}), graph_.list({indices.back() + 1}),
                                 graph_.list({axis}), graph_.list({*step})});
    } else {
      x_ = graph_.node("Gather", {x_, graph_.list(indices)}, {{"axis", axis}});
    }
  }

  GraphWriter& graph_;
  Name x_;
  const op::Remap& remap_;
  int64_t rank_;
  Integers pads_ = Integers(2 * rank_);
  std::vector<float> repeats_ = std::vector<float>(rank_, 1);
};

}  // namespace

Name write_layer(const LayerContext& layer, const op::Reshape& /*reshape*/) {
  return layer.graph.main_node("Reshape", {layer.x(), layer.graph.list(layer.output_shape)});
}

Name write_layer(const LayerContext& layer, const op::Remap& remap) { return RemapWriter(layer, remap).finish(); }

Name write_layer(const LayerContext& layer, const op::Concat& concat) {
  std::vector<Name> parts;
  parts.reserve(layer.inputs.size());
  for (const Input& input : layer.inputs) parts.push_back(input.real);
  return layer.graph.main_node("Concat", parts, {{"axis", int64_t{concat.axis}}});
}

Name write_layer(const LayerContext& layer, const op::Gather& gather) {
  GraphWriter& graph = layer.graph;
  const Name positions = graph.cast(graph.node("Round", {layer.inputs[1].real}), ElementType::Int64);
  const Name result = graph.main_node("Gather", {layer.x(), positions}, {{"axis", int64_t{gather.axis}}});
  // A scalar position is stored with one axis, which the result must not have.
  return layer.inputs[1].shape == Shape{1} ? graph.reshape(result, layer.output_shape) : result;
}

}  // namespace layerscope::onnx_export
