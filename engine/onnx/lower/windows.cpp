#include <algorithm>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

Integers spatial_list(const Node& node, const std::string& name, const Integers& fallback, int64_t least) {
  Integers list = node.integers(name, fallback);
  if (list.empty()) return fallback;
  const auto is_possible = [&](int64_t size) { return size >= least && size <= kMaxElements; };
  if (list.size() != fallback.size() || !std::ranges::all_of(list, is_possible)) {
    refuse("its ", name, " of ", to_string(list), " do not fit an input of shape ", to_string(node.input(0).shape));
  }
  return list;
}

/// With the padding that the node lists. Automatic padding is left to the caller.
op::Window listed_window(const Node& node, const Shape& kernel) {
  const size_t axes = spatial_axes(node.input(0)).size();
  if (kernel.size() != axes || element_count(kernel) == 0) {
    refuse("a kernel of ", to_string(kernel), " does not fit an input of shape ", to_string(node.input(0).shape));
  }
  Integers pads = spatial_list(node, "pads", Integers(2 * axes), -kMaxElements);
  if (node.text("auto_pad", "NOTSET") == "VALID") std::ranges::fill(pads, 0);
  const auto middle = pads.begin() + static_cast<int64_t>(axes);
  return {kernel, spatial_list(node, "strides", Integers(axes, 1), 1),
          spatial_list(node, "dilations", Integers(axes, 1), 1), Shape(pads.begin(), middle),
          Shape(middle, pads.end())};
}

bool pads_to_same_size(const Node& node) { return node.text("auto_pad", "NOTSET").starts_with("SAME"); }

int64_t reach_of(const op::Window& window, size_t axis) {
  return (window.kernel[axis] - 1) * window.dilation[axis] + 1;
}

/// An odd element goes to the end for SAME_UPPER and otherwise to the beginning.
void share_padding(const Node& node, op::Window& window, size_t axis, int64_t total) {
  const int64_t shared = std::max<int64_t>(total, 0);
  window.pad_begin[axis] = node.text("auto_pad", "NOTSET") == "SAME_UPPER" ? shared / 2 : shared - shared / 2;
  window.pad_end[axis] = total - window.pad_begin[axis];
}

op::Window sliding_window(const Node& node, const Shape& kernel) {
  op::Window window = listed_window(node, kernel);
  for (size_t axis = 0; axis < kernel.size() && pads_to_same_size(node); ++axis) {
    const int64_t size = node.input(0).shape[axis + 2];
    const int64_t last_start = (size - 1) / window.stride[axis] * window.stride[axis];
    share_padding(node, window, axis, std::max<int64_t>(last_start + reach_of(window, axis) - size, 0));
  }
  return window;
}

op::Window transposed_window(const Node& node, const Shape& kernel) {
  op::Window window = listed_window(node, kernel);
  const Integers extra = spatial_list(node, "output_padding", Integers(kernel.size()), 0);
  const Integers wanted = node.integers("output_shape", Integers{});
  if (!wanted.empty() && wanted.size() < kernel.size()) refuse("its output_shape has too few axes");
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    if (!wanted.empty() || pads_to_same_size(node)) {
      const int64_t size = node.input(0).shape[axis + 2];
      const int64_t full = (size - 1) * window.stride[axis] + reach_of(window, axis) + extra[axis];
      const int64_t target = wanted.empty() ? size * window.stride[axis] : wanted[wanted.size() - kernel.size() + axis];
      share_padding(node, window, axis, full - target);
    }
    window.pad_end[axis] -= extra[axis];
  }
  return window;
}

const Operand& filters_of(const Node& node) {
  const Operand& weights = node.constant(1, "weights");
  if (weights.rank() < 3) refuse("weights of shape ", to_string(weights.shape), " have no kernel");
  return weights;
}

Operand convolve(const Node& node, const std::string& kind, op::Convolution convolution) {
  const bool has_computed_bias = node.has(2) && !node.input(2).is_constant();
  if (node.has(2) && !has_computed_bias) convolution.bias = node.input(2).reals();
  const Operand result = apply_one(kind, std::move(convolution), {node.input(0)});
  return has_computed_bias ? result + along_axis(node.input(2), 1, result.rank()) : result;
}

Operand lower_convolution(const Node& node) {
  const Operand& weights = filters_of(node);
  const int64_t groups = node.integer("group", 1);
  return convolve(node, groups > 1 && weights.shape[1] == 1 ? "depthwise conv" : "conv",
                  {.window = sliding_window(node, {weights.shape.begin() + 2, weights.shape.end()}),
                   .weights = as_weights(weights),
                   .groups = groups});
}

/// From ONNX's [inputs, outputs / groups, kernel…] to [outputs, inputs / groups, kernel…].
Operand outputs_first(const Operand& weights, int64_t groups) {
  Shape shape = weights.shape;
  if (groups < 1 || shape[0] % groups != 0) refuse(shape[0], " input channels do not form ", groups, " groups");
  const Operand grouped =
      reshape(weights, {groups, shape[0] / groups, shape[1], weights.size_of_axes(2, weights.rank())});
  shape[0] = groups * grouped.shape[2];
  shape[1] = grouped.shape[1];
  return reshape(swap_axes(grouped, 1, 2), shape);
}

Operand lower_transposed_convolution(const Node& node) {
  const Operand& weights = filters_of(node);
  const int64_t groups = node.integer("group", 1);
  return convolve(node, "transposed conv",
                  {.window = transposed_window(node, {weights.shape.begin() + 2, weights.shape.end()}),
                   .weights = as_weights(outputs_first(weights, groups)),
                   .groups = groups,
                   .transposed = true});
}

Operand pool(const Node& node, const std::string& name, op::Pool::Kind kind, const Operand& x) {
  const bool round_up = node.flag("ceil_mode") && !pads_to_same_size(node);
  return apply_one(
      name,
      op::Pool{kind, sliding_window(node, node.integers("kernel_shape")), node.flag("count_include_pad"), round_up},
      {x});
}

Operand lower_lp_pool(const Node& node) {
  const auto order = static_cast<float>(node.integer("p", 2));
  const Operand powers = combine(Combination::Power, activate(node.input(0), Function::Abs), scalar(order));
  return combine(Combination::Power, pool(node, "sum pool", op::Pool::Kind::Sum, powers), scalar(1 / order));
}

}  // namespace

Operators window_operators() {
  return {
      {"AveragePool",
       [](const Node& node) { return pool(node, "average pool", op::Pool::Kind::Average, node.input(0)); }},
      {"Conv", lower_convolution},
      {"ConvTranspose", lower_transposed_convolution},
      {"LpPool", lower_lp_pool},
      {"MaxPool", [](const Node& node) { return pool(node, "max pool", op::Pool::Kind::Max, node.input(0)); }},
  };
}

}  // namespace layerscope::onnx_import
