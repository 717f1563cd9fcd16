#pragma once

#include <layerscope/elementary.h>
#include <layerscope/plugin.h>
#include <layerscope/silu_table.h>

/// Every ls_activation_kind, to the bit, for any policy of layerscope/elementary.h.
namespace layerscope::kit {

/// A function object of one kind.
template <ls_activation_kind kind, typename M = ScalarMath>
struct Activator {
  using Value = typename M::Value;
  static constexpr ls_activation_kind kKind = kind;

  float alpha = 0;
  float beta = 0;

  LS_INLINE Value operator()(Value x) const {
    using F = Math<M>;
    const Value zero = M::constant(0);
    const Value one = M::constant(1);
    if constexpr (kind == LS_CLAMP) return F::clamp(x, alpha, beta);
    if constexpr (kind == LS_LEAKY_RELU) return M::select(M::less(x, zero), x * M::constant(alpha), x);
    if constexpr (kind == LS_HARD_SIGMOID) return F::clamp(x * M::constant(alpha) + M::constant(beta), 0, 1);
    if constexpr (kind == LS_HARD_SWISH) return hard_swish(at_least(-3, x));
    if constexpr (kind == LS_SIGMOID) return F::logistic(at_least(F::kUnderflow, x));
    if constexpr (kind == LS_TANH) return F::tanh(x);
    if constexpr (kind == LS_SILU) return silu(at_least(F::kUnderflow, x));
    if constexpr (kind == LS_GELU) return gated(x, F::normal_logit(x));
    if constexpr (kind == LS_GELU_TANH)
      return gated(x, x * (x * x * M::constant(0.0713548163F) + M::constant(1.59576912F)));
    if constexpr (kind == LS_ELU) return M::select(M::less(x, zero), F::expm1(x) * M::constant(alpha), x);
    if constexpr (kind == LS_SOFTPLUS) return M::max(zero, x) + F::log1p(F::exp(zero - M::abs(x)));
    if constexpr (kind == LS_ERF) return F::erf(x);
    if constexpr (kind == LS_EXP) return F::exp(x);
    if constexpr (kind == LS_LOG) return F::log(x);
    if constexpr (kind == LS_SQRT) return M::sqrt(x);
    if constexpr (kind == LS_RECIPROCAL) return one / x;
    if constexpr (kind == LS_ABS) return M::abs(x);
    if constexpr (kind == LS_SIGN) return M::select(M::less(zero, M::abs(x)), M::copy_sign(one, x), x);
    if constexpr (kind == LS_FLOOR) return M::floor(x);
    if constexpr (kind == LS_CEIL) return M::ceil(x);
    if constexpr (kind == LS_ROUND) return M::round(x);
    if constexpr (kind == LS_NOT) return M::select(M::less_or_equal(x, zero), one, zero);
    if constexpr (kind == LS_SNAP) return F::clamp(M::round(x / M::constant(alpha)) * M::constant(alpha), -beta, beta);
    if constexpr (kind == LS_COARSE_SILU) return tabulated_silu<2, M>(x);
    return x;
  }

 private:
  // Raising x to where its factor is already 0 keeps −∞ from giving NaN.
  LS_INLINE static Value at_least(float low, Value x) { return M::max(M::constant(low), x); }

  LS_INLINE static Value hard_swish(Value x) {
    return x * M::min(M::constant(1), x * M::constant(1.0F / 6) + M::constant(0.5F));
  }
  LS_INLINE static Value silu(Value x) { return x * Math<M>::logistic(x); }
  LS_INLINE static Value gated(Value x, Value logit) {
    return at_least(Math<M>::kUnderflow, x) * Math<M>::logistic(at_least(Math<M>::kUnderflow, logit));
  }
};

/// Returns `use(activator)` for the activation's Activator, so a loop inside `use` holds no choice of kind.
template <typename M = ScalarMath, typename Use>
LS_INLINE decltype(auto) with_activation(const ls_activation& activation, Use&& use) {
#define LS_CASE(kind) \
  case kind:          \
    return use(Activator<kind, M>{activation.alpha, activation.beta})
  switch (activation.kind) {
    LS_CASE(LS_CLAMP);
    LS_CASE(LS_LEAKY_RELU);
    LS_CASE(LS_HARD_SIGMOID);
    LS_CASE(LS_HARD_SWISH);
    LS_CASE(LS_SIGMOID);
    LS_CASE(LS_TANH);
    LS_CASE(LS_SILU);
    LS_CASE(LS_GELU);
    LS_CASE(LS_GELU_TANH);
    LS_CASE(LS_ELU);
    LS_CASE(LS_SOFTPLUS);
    LS_CASE(LS_ERF);
    LS_CASE(LS_EXP);
    LS_CASE(LS_LOG);
    LS_CASE(LS_SQRT);
    LS_CASE(LS_RECIPROCAL);
    LS_CASE(LS_ABS);
    LS_CASE(LS_SIGN);
    LS_CASE(LS_FLOOR);
    LS_CASE(LS_CEIL);
    LS_CASE(LS_ROUND);
    LS_CASE(LS_NOT);
    LS_CASE(LS_SNAP);
    LS_CASE(LS_COARSE_SILU);
    case LS_IDENTITY:
      break;
  }
#undef LS_CASE
  return use(Activator<LS_IDENTITY, M>{});
}

/// One value, with the choice of kind made on each call.
template <typename M = ScalarMath>
typename M::Value activate(const ls_activation& activation, typename M::Value x) {
  return with_activation<M>(activation, [x](auto activator) { return activator(x); });
}

}  // namespace layerscope::kit
