#include "engine/simplify/patterns.h"

#include <algorithm>
#include <cmath>

namespace layerscope::simplification {
namespace {

std::optional<Format> format_through(const op::Remap& remap, const Shape& input, Format format) {
  if (has_fill(remap) && !holds_exactly(format, remap.fill)) return std::nullopt;
  if (!format.per_channel()) return format;
  const auto axis = std::ranges::find(remap.axes, format.axis, &op::Remap::Axis::source);
  if (!is_whole(*axis, input[format.axis])) return std::nullopt;
  format.axis = static_cast<int>(axis - remap.axes.begin());
  return format;
}

/// A window that holds nothing but padding has no element to select.
bool always_sees_input(const op::Window& window) {
  for (size_t axis = 0; axis < window.kernel.size(); ++axis) {
    const int64_t padding = std::max(window.pad_begin[axis], window.pad_end[axis]);
    if (padding >= window.kernel[axis] || (padding > 0 && window.dilation[axis] > 1)) return false;
  }
  return true;
}

}  // namespace

bool holds_exactly(const Format& format, float number) {
  if (!format.has_codes()) return number == 0 || format.encoding == Encoding::Float32;
  for (int64_t channel = 0; channel < std::ssize(format.scales); ++channel) {
    if (format.real_of(format.code_of(number, channel), channel) != number) return false;
  }
  return true;
}

bool is_near(double first, double second) { return std::abs(first - second) <= 1e-5 * std::max(1.0, std::abs(second)); }

Activation* activation_of(Layer& layer) {
  return std::visit(
      [](auto& operation) -> Activation* {
        if constexpr (requires { operation.activation; }) {
          return &operation.activation;
        } else {
          return nullptr;
        }
      },
      layer.operation);
}

bool is_activated(Layer& layer) {
  const Activation* activation = activation_of(layer);
  return activation != nullptr && activation->kind != Activation::Kind::None;
}

bool is_activate(Layer* layer, Activation::Kind kind) {
  const auto* activate = operation_of<op::Activate>(layer);
  return activate != nullptr && activate->activation.kind == kind;
}

bool is_elementwise(Layer* layer, op::Elementwise::Kind kind) {
  const auto* elementwise = operation_of<op::Elementwise>(layer);
  return elementwise != nullptr && elementwise->kind == kind && !is_activated(*layer);
}

void become_activate(Layer& layer, Activation activation, std::string kind) {
  layer.operation = op::Activate{activation};
  layer.kind = std::move(kind);
}

op::Weights* product_weights(Layer* layer) {
  if (auto* convolution = operation_of<op::Convolution>(layer)) return &convolution->weights;
  if (auto* dense = operation_of<op::Dense>(layer)) return &dense->weights;
  return nullptr;
}

std::optional<Affine> affine_of(Layer* layer) {
  const auto* affine = operation_of<op::ScaleShift>(layer);
  if (affine == nullptr || is_activated(*layer) || affine->scale.size() != 1) return std::nullopt;
  return Affine{layer->inputs[0], affine->scale[0], affine->shift[0]};
}

Affine peel_affine(const Rewriter& graph, ValueId value) {
  return affine_of(graph.private_producer(value)).value_or(Affine{value});
}

bool all_equal(const std::vector<float>& values, float number) {
  return std::ranges::all_of(values, [&](float value) { return value == number; });
}

bool all_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

const Tensor* exact_constant(Rewriter& graph, ValueId value) {
  return is_rounded(graph.value(value)) ? nullptr : graph.value(value).constant.get();
}

std::optional<float> scalar_of(Rewriter& graph, ValueId value) {
  const Tensor* constant = exact_constant(graph, value);
  if (constant == nullptr || constant->values.size() != 1) return std::nullopt;
  return constant->values[0];
}

std::optional<int> varying_axis(const Shape& operand, size_t rank) {
  const auto varies = [](int64_t size) { return size > 1; };
  const auto count = std::ranges::count_if(operand, varies);
  if (count > 1) return std::nullopt;
  return count == 0 ? 0
                    : static_cast<int>(rank) - static_cast<int>(operand.end() - std::ranges::find_if(operand, varies));
}

bool is_whole(const op::Remap::Axis& axis, int64_t size) {
  int32_t next = 0;
  return std::ssize(axis.indices) == size &&
         std::ranges::all_of(axis.indices, [&](int32_t index) { return index == next++; });
}

bool is_transpose(const op::Remap& remap, const Shape& input) {
  return std::ranges::all_of(remap.axes, [&](const auto& axis) { return is_whole(axis, input[axis.source]); });
}

bool is_identity(const op::Remap& remap, const Shape& input) {
  return std::ranges::is_sorted(remap.axes, {}, &op::Remap::Axis::source) && is_transpose(remap, input);
}

bool has_fill(const op::Remap& remap) {
  return std::ranges::any_of(remap.axes,
                             [](const auto& axis) { return std::ranges::count(axis.indices, op::Remap::kFill) > 0; });
}

std::optional<Format> carried_format(const Rewriter& graph, const Layer& layer, const Format& format) {
  if (const auto* remap = std::get_if<op::Remap>(&layer.operation)) {
    return format_through(*remap, graph.shape(layer.inputs[0]), format);
  }
  if (std::holds_alternative<op::Reshape>(layer.operation) && !format.per_channel()) return format;
  const auto* pool = std::get_if<op::Pool>(&layer.operation);
  const bool selects = pool != nullptr && pool->kind == op::Pool::Kind::Max && always_sees_input(pool->window);
  if (selects && format.axis < 2) return format;
  return std::nullopt;
}

Layer* mover_of(Rewriter& graph, ValueId value) {
  Layer* mover = graph.producer(value);
  if (mover == nullptr || !is_rounded(graph.value(value))) return mover;
  const Format& before = graph.value(mover->inputs[0]).given_format;
  return carried_format(graph, *mover, before) == graph.value(value).given_format ? mover : nullptr;
}

}  // namespace layerscope::simplification
