#include <algorithm>

#include "engine/graph/error.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

Operand lower_reshape(const Node& node) {
  const Operand& x = node.input(0);
  Shape shape = node.constant(1, "shape").integers();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0 && !node.flag("allowzero")) shape[axis] = x.shape[x.axis(static_cast<int64_t>(axis))];
  }
  if (const auto inferred = std::ranges::find(shape, -1); inferred != shape.end()) {
    *inferred = 1;
    *inferred = x.size() / std::max<int64_t>(element_count(shape), 1);
  }
  return reshape(x, shape);
}

Operand lower_flatten(const Node& node) {
  const Operand& x = node.input(0);
  const int axis = node.integer("axis", 1) == x.rank() ? x.rank() : x.axis(node.integer("axis", 1));
  return reshape(x, {x.size_of_axes(0, axis), x.size_of_axes(axis, x.rank())});
}

Operand lower_squeeze(const Node& node) {
  const Operand& x = node.input(0);
  const Integers axes = node.integers("axes", 1, Integers{});
  if (!axes.empty()) return drop_axes(x, axes);
  Shape shape = x.shape;
  std::erase(shape, 1);
  return reshape(x, shape);
}

Operand lower_unsqueeze(const Node& node) {
  Shape shape = node.input(0).shape;
  Integers axes = node.integers("axes", 1);
  check_rank(shape.size() + axes.size());
  for (int64_t& axis : axes) axis = normal_axis(axis, std::ssize(shape) + std::ssize(axes));
  std::ranges::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end()) refuse("it names an axis twice");
  for (const int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return reshape(node.input(0), shape);
}

Operand lower_transpose(const Node& node) {
  const Operand& x = node.input(0);
  Integers order = node.integers("perm", sequence(x.rank(), x.rank() - 1, -1));
  for (int64_t& axis : order) axis = x.axis(axis);
  return transpose(x, order);
}

Operand lower_concat(const Node& node) {
  std::vector<Operand> parts = node.all_inputs();
  // PyTorch joins one-dimensional empty tensors to tensors of any rank.
  const int axis = std::ranges::max_element(parts, {}, &Operand::rank)->axis(node.integer("axis"));
  return concat(std::move(parts), axis);
}

Results lower_split(const Node& node) {
  const Operand& x = node.input(0);
  const int axis = x.axis(node.integer("axis", 0));
  const int64_t length = x.shape[axis];
  const int64_t count = std::ssize(node.used_outputs);
  const Integers sizes = node.integers("split", 1, Integers{});
  if (!sizes.empty() && std::ssize(sizes) != count) refuse(sizes.size(), " sizes do not fit ", count, " outputs");

  std::vector<Operand> parts;
  int64_t first = 0;
  for (int64_t part = 0; part < count; ++part) {
    const int64_t size = sizes.empty() ? std::min((length + count - 1) / count, length - first) : sizes[part];
    parts.push_back(slice(x, axis, first, size));
    first += size;
  }
  if (first != length) refuse("its parts add up to ", first, ", not ", length);
  return parts;
}

/// The block's side, for an input that must be a batch of two-dimensional maps.
int64_t block_size(const Node& node) {
  const int64_t block = node.integer("blocksize");
  if (node.input(0).rank() != 4 || block < 1 || block > node.input(0).size()) {
    refuse("blocks of ", block, " do not fit an input of shape ", to_string(node.input(0).shape));
  }
  return block;
}

Operand lower_depth_to_space(const Node& node) {
  const int64_t block = block_size(node);
  const Operand& x = node.input(0);
  const Shape& in = x.shape;
  const int64_t channels = in[1] / (block * block);
  const Operand moved = node.text("mode", "DCR") == "DCR"
                            ? transpose(reshape(x, {in[0], block, block, channels, in[2], in[3]}), {0, 3, 4, 1, 5, 2})
                            : transpose(reshape(x, {in[0], channels, block, block, in[2], in[3]}), {0, 1, 4, 2, 5, 3});
  return reshape(moved, {in[0], channels, in[2] * block, in[3] * block});
}

Operand lower_space_to_depth(const Node& node) {
  const int64_t block = block_size(node);
  const Shape& in = node.input(0).shape;
  const Operand blocks = reshape(node.input(0), {in[0], in[1], in[2] / block, block, in[3] / block, block});
  const Operand moved =
      transpose(blocks, node.text("mode", "DCR") == "DCR" ? Integers{0, 3, 5, 1, 2, 4} : Integers{0, 1, 3, 5, 2, 4});
  return reshape(moved, {in[0], in[1] * block * block, in[2] / block, in[3] / block});
}

}  // namespace

Operators layout_operators() {
  return {
      {"Concat", lower_concat},
      {"DepthToSpace", lower_depth_to_space},
      {"Expand", [](const Node& node) { return expand(node.input(0), node.constant(1, "shape").integers()); }},
      {"Flatten", lower_flatten},
      {"Reshape", lower_reshape},
      {"SpaceToDepth", lower_space_to_depth},
      {"Split", lower_split},
      {"Squeeze", lower_squeeze},
      {"Transpose", lower_transpose},
      {"Unsqueeze", lower_unsqueeze},
  };
}

}  // namespace layerscope::onnx_import
