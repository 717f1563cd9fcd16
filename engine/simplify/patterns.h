#pragma once

#include <optional>

#include "engine/simplify/rewriter.h"

/// Questions that several rules ask.
namespace layerscope::simplification {

/// Equal but for the digits that exporters drop from constants such as 1/6 and √2.
bool is_near(double first, double second);

/// Whether rounding to the format is known to leave the number as it is, in every channel.
bool holds_exactly(const Format& format, float number);

/// The activation that a layer ends with; null if its operation has none.
Activation* activation_of(Layer& layer);
/// Whether it ends with an activation that does something.
bool is_activated(Layer& layer);
bool is_activate(Layer* layer, Activation::Kind kind);
/// Whether there is a layer, and it is that arithmetic with no activation.
bool is_elementwise(Layer* layer, op::Elementwise::Kind kind);
void become_activate(Layer& layer, Activation activation, std::string kind);

/// The weights of a Convolution or Dense; null for any other layer.
op::Weights* product_weights(Layer* layer);

/// scale · input + shift, with the same two numbers for every element.
struct Affine {
  ValueId input = 0;
  double scale = 1;
  double shift = 0;
};
/// What the layer computes, if there is one and it is of that form.
std::optional<Affine> affine_of(Layer* layer);
/// The value in terms of its private producer's input where that is affine, and else in terms of itself.
Affine peel_affine(const Rewriter& graph, ValueId value);

inline float entry(const std::vector<float>& values, size_t channel) { return values[values.size() > 1 ? channel : 0]; }
bool all_equal(const std::vector<float>& values, float number);
bool all_finite(const std::vector<float>& values);

/// The numbers of a constant that the file does not round; null for any other value.
const Tensor* exact_constant(Rewriter& graph, ValueId value);
std::optional<float> scalar_of(Rewriter& graph, ValueId value);
/// The one axis of a result of that rank along which a broadcast operand varies: 0 if none does, nothing if several do.
std::optional<int> varying_axis(const Shape& operand, size_t rank);

/// Whether the axis reads each of `size` indices once, in order.
bool is_whole(const op::Remap::Axis& axis, int64_t size);
bool is_transpose(const op::Remap& remap, const Shape& input);
bool is_identity(const op::Remap& remap, const Shape& input);
bool has_fill(const op::Remap& remap);

/// For a layer that only moves or selects elements: the format of its output when its input has that format.
std::optional<Format> carried_format(const Rewriter& graph, const Layer& layer, const Format& format);
/// The producer of a value that it moves but does not round, since the value has no format or its input's.
Layer* mover_of(Rewriter& graph, ValueId value);

}  // namespace layerscope::simplification
