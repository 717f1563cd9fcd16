#include <algorithm>
#include <cmath>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"
#include "engine/onnx/resize_positions.h"

namespace layerscope::onnx_import {
namespace {

/// Upsample, and Resize before opset 11, have no roi input and no choice of coordinates.
bool is_legacy_resize(const Node& node) { return node.opset < 11 || node.inputs.size() <= 2; }

void scale_axis(ResizedAxis& axis, float scale, bool to_nearest) {
  const float length = std::floor(static_cast<float>(axis.input) * scale + (to_nearest ? 0.5F : 0));
  if (!(length >= 1 && length <= kMaxElements)) refuse("a scale of ", scale, " does not fit a size of ", axis.input);
  axis = {axis.input, static_cast<int64_t>(length), scale};
}

std::vector<ResizedAxis> resized_axes(const Node& node) {
  const Operand& x = node.input(0);
  std::vector<ResizedAxis> all;
  for (const int64_t size : x.shape) all.push_back({size, size});
  std::vector<ResizedAxis*> named;
  for (const int64_t axis : node.integers("axes", sequence(x.rank()))) named.push_back(&all[x.axis(axis)]);

  const bool has_sizes = node.has(3) && node.input(3).size() > 0;
  const size_t source = has_sizes ? 3 : (is_legacy_resize(node) ? 1 : 2);
  Reals scales = node.has("scales") ? node.attributes.at("scales").reals
                                    : node.constant(source, has_sizes ? "sizes" : "scales").reals();
  if (scales.empty() || scales.size() != named.size())
    refuse(scales.size(), " sizes do not fit ", named.size(), " axes");
  if (has_sizes) {
    for (size_t index = 0; index < named.size(); ++index) scales[index] /= static_cast<float>(named[index]->input);
    const std::string policy = node.text("keep_aspect_ratio_policy", "stretch");
    if (policy != "stretch") {
      std::ranges::fill(scales, policy == "not_larger" ? std::ranges::min(scales) : std::ranges::max(scales));
    }
  }
  for (size_t index = 0; index < named.size(); ++index) {
    scale_axis(*named[index], scales[index], has_sizes);
  }
  return all;
}

Reals source_positions(const Node& node, const ResizedAxis& axis) {
  reserve_constant({axis.output});
  const std::string mode = node.text("coordinate_transformation_mode", "half_pixel");
  const float length = axis.scale * static_cast<float>(axis.input);
  if (mode == "align_corners" && std::abs(length - static_cast<float>(axis.output)) > 1e-5F * length) {
    refuse("ONNX's reference and ONNX Runtime align corners differently when a scale gives a size of ", length,
           "; use an input size that makes it whole");
  }
  return resize_positions(is_legacy_resize(node) ? "asymmetric" : mode, axis);
}

Operand resize_nearest(const Node& node, const std::vector<ResizedAxis>& axes) {
  Picks picks;
  for (int axis = 0; axis < std::ssize(axes); ++axis) {
    const std::string legacy_mode = axes[axis].scale < 1 ? "ceil" : "floor";
    const std::string mode = is_legacy_resize(node) ? legacy_mode : node.text("nearest_mode", "round_prefer_floor");
    const auto nearest = [&](float position) {
      if (mode == "floor") return std::floor(position);
      if (mode == "ceil") return std::ceil(position);
      return mode == "round_prefer_ceil" ? std::floor(position + 0.5F) : std::ceil(position - 0.5F);
    };
    Integers indices;
    for (const float position : source_positions(node, axes[axis])) {
      indices.push_back(std::clamp<int64_t>(static_cast<int64_t>(nearest(position)), 0, axes[axis].input - 1));
    }
    picks.emplace_back(axis, std::move(indices));
  }
  return pick("upsample", node.input(0), picks);
}

Operand resize_spatial_linear(const Node& node, const std::vector<ResizedAxis>& axes) {
  op::Interpolate interpolate;
  for (const ResizedAxis& axis : std::span(axes).subspan(2)) {
    Reals& along = interpolate.positions.emplace_back(source_positions(node, axis));
    for (float& position : along) position = std::clamp(position, 0.0F, static_cast<float>(axis.input - 1));
  }
  return apply_one("interpolate", std::move(interpolate), {node.input(0)});
}

double cubic_weight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

/// The [input, output] matrix that resizes one axis.
Operand filter_matrix(const Node& node, const ResizedAxis& axis, bool cubic) {
  const double narrowing = node.flag("antialias") ? std::min(axis.scale, 1.0F) : 1;
  const double radius = (cubic ? 2 : 1) / narrowing;
  const double coefficient = node.real("cubic_coeff_a", -0.75F);
  const bool exclude_outside = node.flag("exclude_outside");
  const Reals centres = source_positions(node, axis);
  Reals matrix(reserve_constant({axis.output, axis.input}));
  for (int64_t output = 0; output < axis.output; ++output) {
    const std::span<float> row = std::span(matrix).subspan(output * axis.input, axis.input);
    const double centre = centres[output];
    double total = 0;
    for (auto tap = static_cast<int64_t>(std::ceil(centre - radius)); static_cast<double>(tap) <= centre + radius;
         ++tap) {
      const int64_t inside = std::clamp<int64_t>(tap, 0, axis.input - 1);
      if (exclude_outside && tap != inside) continue;
      const double distance = std::abs(static_cast<double>(tap) - centre) * narrowing;
      const double weight = cubic ? cubic_weight(distance, coefficient) : 1 - distance;
      row[inside] += static_cast<float>(weight);
      total += weight;
    }
    for (float& weight : row) weight = static_cast<float>(weight / total);
  }
  return swap_axes(real_constant({axis.output, axis.input}, std::move(matrix)), 0, 1);
}

/// Cubic and antialiased filters, and any filter on a constant: one matrix product for each axis. The matrices are no
/// weights, so the products are not Dense layers.
Operand resize_by_matrices(const Node& node, const std::vector<ResizedAxis>& axes, bool cubic) {
  Operand x = node.input(0);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axes[axis].scale == 1) continue;
    const Operand rows = swap_axes(x, axis, -1);
    x = swap_axes(apply_one("interpolate", op::MatMul{}, {rows, filter_matrix(node, axes[axis], cubic)}), axis, -1);
  }
  return x;
}

Operand lower_resize(const Node& node) {
  const Operand& x = node.input(0);
  if (node.text("coordinate_transformation_mode", "") == "tf_crop_and_resize") refuse("cropping is not supported");
  const std::vector<ResizedAxis> axes = resized_axes(node);
  const std::string mode = node.text("mode", "nearest");
  if (mode == "nearest") return resize_nearest(node, axes);
  if (mode != "linear" && mode != "bilinear" && mode != "cubic") refuse("the mode ", mode, " is not supported");
  // ONNX Runtime, whose quantiser writes such nodes, rounds towards zero.
  if (is_integer(x.type)) {
    Node real = node;
    real.inputs[0] = cast(x, ElementType::Float32);
    return cast(lower_resize(real), x.type);
  }
  const bool is_spatial = x.rank() >= 3 && x.rank() <= 5 && axes[0].scale == 1 && axes[1].scale == 1;
  if (mode != "cubic" && is_spatial && !node.flag("antialias") && !x.is_constant()) {
    return resize_spatial_linear(node, axes);
  }
  return resize_by_matrices(node, axes, mode == "cubic");
}

}  // namespace

Operators resize_operators() { return {{"Resize", lower_resize}, {"Upsample", lower_resize}}; }

}  // namespace layerscope::onnx_import
