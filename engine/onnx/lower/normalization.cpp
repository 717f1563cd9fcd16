#include <algorithm>
#include <limits>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/fold.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

/// x · scale + shift, where both have one entry for each channel.
Operand per_channel_affine(const std::string& kind, const Operand& x, const Operand& scale, const Operand& shift) {
  const int axis = x.rank() > 1 ? 1 : 0;
  if (scale.is_constant() && shift.is_constant() && !x.is_constant()) {
    return apply_one(kind, op::ScaleShift{axis, scale.reals(), shift.reals()}, {x});
  }
  const Operand product = x * along_axis(scale, axis, x.rank());
  return product + along_axis(shift, axis, x.rank());
}

float epsilon_of(const Node& node) { return node.real("epsilon", 1e-5F); }

Operand root_mean_square(const Operand& x, const Integers& axes, float epsilon) {
  return activate(reduce(x * x, Reduction::Mean, axes) + scalar(epsilon), Function::Sqrt);
}

/// A norm without its gain, in steps that fold where `x` is constant.
Operand standardized(const Operand& x, const Integers& axes, float epsilon) {
  const Operand centred = x - reduce(x, Reduction::Mean, axes);
  return centred / root_mean_square(centred, axes, epsilon);
}

/// Training mode is how exporters write the standardising of weights.
Operand normalize_by_batch(const Node& node) {
  const Operand& x = node.input(0);
  Integers axes = sequence(x.rank());
  axes.erase(axes.begin() + x.axis(1));
  return per_channel_affine("scale", standardized(x, axes, epsilon_of(node)), node.input(1), node.input(2));
}

Operand lower_batch_norm(const Node& node) {
  if (node.flag("training_mode") || node.used_outputs.size() > 1) return normalize_by_batch(node);
  const auto parameter = [&](size_t index) { return cast(node.input(index), ElementType::Float32); };
  const Operand scale = parameter(1) / activate(parameter(4) + scalar(epsilon_of(node)), Function::Sqrt);
  const Operand shift = parameter(2) - parameter(3) * scale;
  if (!node.flag("spatial", true) && scale.rank() > 1) return node.input(0) * scale + shift;
  return per_channel_affine("batch norm", node.input(0), scale, shift);
}

Operand lower_image_scaler(const Node& node) {
  const Reals shifts = node.has("bias") ? node.attributes.at("bias").reals : Reals{0};
  const op::ScaleShift affine{1, Reals(shifts.size(), node.real("scale", 1)), shifts};
  return apply_one("scale and shift", affine, {node.input(0)});
}

Operand lower_instance_norm(const Node& node) {
  const Operand& x = node.input(0);
  Operand normal = apply_one("instance norm", op::LayerNorm{2, x.rank() - 1, epsilon_of(node)}, {x});
  if (node.input(1).is_all(1) && node.input(2).is_all(0)) return normal;
  return per_channel_affine("scale", normal, node.input(1), node.input(2));
}

Operand lower_group_norm(const Node& node) {
  const Operand& x = node.input(0);
  const int64_t groups = node.integer("num_groups");
  const int64_t channels = x.shape[x.axis(1)];
  if (groups < 1 || channels % groups != 0) refuse(channels, " channels do not form ", groups, " groups");
  const Operand grouped = reshape(x, {x.shape[0], groups, x.size_of_axes(1, x.rank()) / groups});
  const Operand normal = apply_one("group norm", op::LayerNorm{2, 2, epsilon_of(node)}, {grouped});
  // Opset 18 has a scale for each group, later ones for each channel.
  if (node.input(1).size() == channels) {
    return per_channel_affine("scale", reshape(normal, x.shape), node.input(1), node.input(2));
  }
  return reshape(per_channel_affine("scale", normal, node.input(1), node.input(2)), x.shape);
}

Integers axes_from(const Node& node) {
  const int first = node.input(0).axis(node.integer("axis", -1));
  return sequence(node.input(0).rank() - first, first);
}

Operand normalize_layer(const Node& node, int first_axis) {
  const Operand& x = node.input(0);
  const Operand& gain = node.input(1);
  const Operand bias = node.has(2) ? node.input(2) : scalar(0);
  if (x.is_constant()) return standardized(x, axes_from(node), epsilon_of(node)) * gain + bias;
  op::LayerNorm norm{first_axis, x.rank() - 1, epsilon_of(node)};
  const Shape normalized = with_rank({x.shape.begin() + first_axis, x.shape.end()}, x.rank());
  const auto fits = [&](const Operand& y) { return y.is_constant() && broadcast(y.shape, normalized) == normalized; };
  if (!fits(gain) || !fits(bias)) return apply_one("layer norm", norm, {x}) * gain + bias;
  norm.gain = expand(gain, normalized).reals();
  norm.bias = expand(bias, normalized).reals();
  return apply_one("layer norm", std::move(norm), {x});
}

Results lower_layer_norm(const Node& node) {
  const Integers axes = axes_from(node);
  const Operand result = normalize_layer(node, static_cast<int>(axes[0]));
  if (!node.uses_output(1) && !node.uses_output(2)) return result;
  const Operand x = cast(node.input(0), ElementType::Float32);
  const Operand mean = reduce(x, Reduction::Mean, axes);
  return std::vector{result, mean, activate(root_mean_square(x - mean, axes, epsilon_of(node)), Function::Reciprocal)};
}

Operand lower_rms_norm(const Node& node) {
  return node.input(0) / root_mean_square(node.input(0), axes_from(node), epsilon_of(node)) * node.input(1);
}

Operand lower_mean_variance_norm(const Node& node) {
  const Integers axes = node.integers("axes", Integers{0, 2, 3});
  const Operand centred = node.input(0) - reduce(node.input(0), Reduction::Mean, axes);
  return centred / (root_mean_square(centred, axes, 0) + scalar(1e-9F));
}

Operand lower_lp_norm(const Node& node) {
  const Operand& x = node.input(0);
  const int64_t order = node.integer("p", 2);
  if (order != 1 && order != 2) refuse("p must be 1 or 2");
  const Operand sum =
      reduce(order == 1 ? activate(x, Function::Abs) : x * x, Reduction::Sum, {node.integer("axis", -1)});
  // The floor makes a vector of zeros stay zeros.
  const Operand length = order == 1 ? sum : activate(sum, Function::Sqrt);
  return x / combine(Combination::Max, length, scalar(std::numeric_limits<float>::min()));
}

Operand lower_lrn(const Node& node) {
  const auto size = static_cast<int>(std::clamp<int64_t>(node.integer("size"), 0, INT32_MAX));
  const op::Lrn lrn{size, node.real("alpha", 1e-4F), node.real("beta", 0.75F), node.real("bias", 1)};
  return apply_one("lrn", lrn, {node.input(0)});
}

/// Before opset 13, these work on all the axes from `axis` on together.
op::Softmax softmax_axes(const Node& node) {
  const Operand& x = node.input(0);
  const bool is_old = node.opset < 13;
  const int axis = x.axis(node.integer("axis", is_old && x.rank() > 1 ? 1 : -1));
  return {axis, is_old ? x.rank() - 1 : axis};
}

Lowering softmax(bool logarithm) {
  return [logarithm](const Node& node) {
    op::Softmax operation = softmax_axes(node);
    operation.logarithm = logarithm;
    return apply_one(logarithm ? "log softmax" : "softmax", operation, {node.input(0)});
  };
}

Operand lower_hardmax(const Node& node) {
  const Operand& x = node.input(0);
  const op::Softmax axes = softmax_axes(node);
  Shape shape(x.rank(), 1);
  for (int axis = axes.first_axis; axis <= axes.last_axis; ++axis) shape[axis] = x.shape[axis];
  const Operand best = reduce(x, Reduction::ArgMax, sequence(axes.last_axis - axes.first_axis + 1, axes.first_axis));
  return cast(combine(Combination::Equal, best, positions(shape)), x.type);
}

}  // namespace

Operators normalization_operators() {
  return {
      {"BatchNormalization", lower_batch_norm},
      {"GroupNormalization", lower_group_norm},
      {"Hardmax", lower_hardmax},
      {"ImageScaler", lower_image_scaler},
      {"InstanceNormalization", lower_instance_norm},
      {"LRN", lower_lrn},
      {"LayerNormalization", lower_layer_norm},
      {"LogSoftmax", softmax(true)},
      {"LpNormalization", lower_lp_norm},
      {"MeanVarianceNormalization", lower_mean_variance_norm},
      {"RMSNormalization", lower_rms_norm},
      {"Softmax", softmax(false)},
  };
}

}  // namespace layerscope::onnx_import
