#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

/// The coefficients of 1, x, x² and x³.
using Cubic = std::array<double, 4>;

/// Enough for √(2/π) · (x + 0.044715 · x · x · x) in any order; it bounds the search.
constexpr int kDeepestArgument = 6;

std::optional<Cubic> product_of(const Cubic& left, const Cubic& right) {
  Cubic product{};
  for (size_t i = 0; i < left.size(); ++i) {
    for (size_t j = 0; j < right.size(); ++j) {
      if (left[i] * right[j] == 0) continue;
      if (i + j >= product.size()) return std::nullopt;
      product[i + j] += left[i] * right[j];
    }
  }
  return product;
}

Cubic scaled(Cubic cubic, double scale, double shift) {
  for (double& coefficient : cubic) coefficient *= scale;
  cubic[0] += shift;
  return cubic;
}

/// The value as a polynomial in x, if it is one.
std::optional<Cubic> cubic_in(Rewriter& graph, ValueId value, ValueId x, int depth = kDeepestArgument) {
  using enum op::Elementwise::Kind;
  if (value == x) return Cubic{0, 1, 0, 0};
  Layer* layer = depth > 0 ? graph.exact_producer(value) : nullptr;
  std::optional<Cubic> left = layer != nullptr ? cubic_in(graph, layer->inputs[0], x, depth - 1) : std::nullopt;
  if (!left) return std::nullopt;
  if (const std::optional<Affine> affine = affine_of(layer)) return scaled(*left, affine->scale, affine->shift);
  if (is_elementwise(layer, Power) && scalar_of(graph, layer->inputs[1]) == 3.0F) {
    const std::optional<Cubic> square = product_of(*left, *left);
    return square ? product_of(*square, *left) : std::nullopt;
  }
  if (!is_elementwise(layer, Add) && !is_elementwise(layer, Multiply)) return std::nullopt;
  const std::optional<Cubic> right = cubic_in(graph, layer->inputs[1], x, depth - 1);
  if (!right) return std::nullopt;
  if (is_elementwise(layer, Multiply)) return product_of(*left, *right);
  std::ranges::transform(*left, *right, left->begin(), std::plus{});
  return left;
}

/// A small coefficient still counts when x is large, so those that should be absent must be exactly so.
bool same_cubic(const Cubic& found, const Cubic& wanted) {
  return std::ranges::equal(found, wanted, [](double a, double b) { return b == 0 ? a == 0 : is_near(a, b); });
}

/// x · (outer ∘ gate ∘ argument)(x) = scale · activation(x).
struct Gated {
  Activation::Kind activation;
  const char* kind;
  double scale;
};

std::optional<Gated> as_hard_swish(const Cubic& argument, double lowest, double highest, const Affine& outer) {
  const double span = highest - lowest;
  if (!same_cubic(scaled(argument, 1 / span, -lowest / span), {0.5, 1.0 / 6, 0, 0})) return std::nullopt;
  if (!is_near(lowest / span + outer.shift / (outer.scale * span), 0)) return std::nullopt;
  return Gated{Activation::Kind::HardSwish, "hard swish", outer.scale * span};
}

std::optional<Gated> identify_gate(const Activation& gate, const Cubic& argument, const Affine& outer) {
  using enum Activation::Kind;
  const double tanh_slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const bool adds_one = is_near(outer.shift / outer.scale, 1);
  if (gate.kind == Clamp) return as_hard_swish(argument, gate.alpha, gate.beta, outer);
  if (gate.kind == HardSigmoid) return as_hard_swish(scaled(argument, gate.alpha, gate.beta), 0, 1, outer);
  if (gate.kind == Sigmoid && outer.shift == 0 && same_cubic(argument, {0, 1, 0, 0})) {
    return Gated{Silu, "silu", outer.scale};
  }
  if (gate.kind == Erf && adds_one && same_cubic(argument, {0, 1 / std::numbers::sqrt2, 0, 0})) {
    return Gated{Gelu, "gelu", 2 * outer.scale};
  }
  if (gate.kind == Tanh && adds_one && same_cubic(argument, {0, tanh_slope, 0, 0.044715 * tanh_slope})) {
    return Gated{GeluTanh, "gelu", 2 * outer.scale};
  }
  return std::nullopt;
}

/// The gate's layer becomes the activation and the product a plain scale, which later merges or goes.
bool join_gate(Rewriter& graph, Layer& product, ValueId carrier, ValueId gate_result) {
  const Affine x = peel_affine(graph, carrier);
  const Affine outer = peel_affine(graph, gate_result);
  Layer* gate = graph.private_producer(outer.input);
  if (x.shift != 0 || operation_of<op::Activate>(gate) == nullptr) return false;
  if (graph.shape(x.input) != graph.shape(outer.input)) return false;
  const std::optional<Cubic> argument = cubic_in(graph, gate->inputs[0], x.input);
  const std::optional<Gated> gated = argument ? identify_gate(*activation_of(*gate), *argument, outer) : std::nullopt;
  if (!gated) return false;

  become_activate(*gate, {gated->activation}, gated->kind);
  graph.rewire(*gate, {x.input});
  product.operation = op::ScaleShift{0, {static_cast<float>(x.scale * gated->scale)}, {0}};
  graph.rewire(product, {outer.input});
  return true;
}

}  // namespace

void find_gated_activation(Rewriter& graph, Layer& layer) {
  if (!is_elementwise(&layer, op::Elementwise::Kind::Multiply)) return;
  const ValueId left = layer.inputs[0];
  const ValueId right = layer.inputs[1];
  if (!join_gate(graph, layer, left, right)) join_gate(graph, layer, right, left);
}

}  // namespace layerscope::simplification
