#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

// A vector policy's functions may need a target attribute, and its values must stay in registers.
#define LS_INLINE [[gnu::always_inline]] inline

/// Elementary functions that give the same bits on every processor and at every vector width. They are templates over
/// a policy `M` and use only correctly rounded fp32 operations, with no contraction and no library approximation.
namespace layerscope::kit {

using Table = std::array<float, 16>;

/// The policy for one float. A vector policy has the same members, lane by lane; its `Value` has + − * and /.
struct ScalarMath {
  using Value = float;
  using Mask = bool;

  static Value constant(float value) { return value; }

  /// All three are false for NaN.
  static Mask less(Value a, Value b) { return a < b; }
  static Mask less_or_equal(Value a, Value b) { return a <= b; }
  static Mask equal(Value a, Value b) { return a == b; }
  static Value select(Mask mask, Value yes, Value no) { return mask ? yes : no; }

  /// Both give NaN if `b` is NaN. Nothing relies on what they give if `a` is, or on which zero they choose.
  static Value min(Value a, Value b) { return a < b ? a : b; }
  static Value max(Value a, Value b) { return a > b ? a : b; }

  static Value abs(Value x) { return std::abs(x); }
  static Value copy_sign(Value magnitude, Value sign) { return std::copysign(magnitude, sign); }
  static Value sqrt(Value x) { return std::sqrt(x); }
  static Value floor(Value x) { return std::floor(x); }
  static Value ceil(Value x) { return std::ceil(x); }
  /// a · b + c, rounded once. It is slow where the processor lacks it, so only tables use it.
  static Value multiply_add(Value a, Value b, Value c) { return std::fma(a, b, c); }
  /// Ties to even.
  static Value round(Value x) { return std::rint(x); }

  /// These treat a float's 32 bits as an unsigned integer.
  static Value bit_and(Value a, Value b) { return from_bits(bits(a) & bits(b)); }
  static Value bit_or(Value a, Value b) { return from_bits(bits(a) | bits(b)); }
  static Value shift_left_23(Value x) { return from_bits(bits(x) << 23); }
  static Value shift_right_23(Value x) { return from_bits(bits(x) >> 23); }

  /// `look_up` takes the entry that bits 21 to 24 of `x` number.
  static uint32_t table_index(Value x) { return bits(x) >> 21; }
  static Value look_up(const Table& table, uint32_t index) { return table[index % table.size()]; }

 private:
  static uint32_t bits(float value) { return std::bit_cast<uint32_t>(value); }
  static float from_bits(uint32_t value) { return std::bit_cast<float>(value); }
};

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

/// Each function is good to about 1e-6 relative and passes NaN on.
template <typename M>
class Math {
 public:
  using Value = typename M::Value;

  /// `logistic` and `exp` give 0 here and below. Neither ever gives a subnormal number, which would be slow.
  static constexpr float kUnderflow = -88.7F;

  LS_INLINE static Value clamp(Value x, float low, float high) {
    return M::min(M::constant(high), M::max(M::constant(low), x));
  }

  LS_INLINE static Value exp(Value x) {
    // Half the power of two reaches both 0 and the largest floats.
    const Exponential parts = split_exponential(clamp(x, -87.3F, 89.0F), -1);
    const Value mantissa = parts.excess + M::constant(1);
    return (mantissa + mantissa) * parts.power;
  }

  /// exp(x) − 1, accurate near 0, for x up to 20; larger x count as 20.
  LS_INLINE static Value expm1(Value x) {
    const Exponential parts = split_exponential(clamp(x, -20, 20), 0);
    return parts.power * parts.excess + (parts.power - M::constant(1));
  }

  LS_INLINE static Value log(Value x) {
    const auto subnormal = M::less(x, M::constant(0x1p-126F));
    const Value normal = M::select(subnormal, x * M::constant(0x1p23F), x);
    const Value bias = M::select(subnormal, M::constant(0x1p23F + 127 + 23), M::constant(0x1p23F + 127));
    const Value exponent = M::bit_or(M::shift_right_23(normal), M::constant(0x1p23F)) - bias;
    const Value one = M::constant(1);
    const Value mantissa = M::bit_or(M::bit_and(normal, M::constant(std::bit_cast<float>(0x7FFFFFU))), one);
    const auto large = M::less(M::constant(1.41421356F), mantissa);
    const Value excess = M::select(large, mantissa * M::constant(0.5F), mantissa) - one;
    const Value result = M::select(large, exponent + one, exponent) * M::constant(0.693147181F) + log1p(excess);
    const Value edge = M::select(M::equal(x, M::constant(0)), M::constant(-kInfinity), M::constant(kNan));
    return M::select(M::less(M::constant(0), x), M::select(M::less(x, M::constant(kInfinity)), result, x), edge);
  }

  /// log(1 + x) for x in −0.5…1, by the series of 2·artanh(x / (2 + x)).
  LS_INLINE static Value log1p(Value x) {
    const Value z = x / (x + M::constant(2));
    return z * polynomial(z * z, 2.0F / 13, 2.0F / 11, 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3, 2.0F);
  }

  LS_INLINE static Value tanh(Value x) {
    const Value magnitude = M::abs(x);
    const Value grown = expm1(magnitude + magnitude);
    return M::copy_sign(grown / (grown + M::constant(2)), x);
  }

  /// 1 / (1 + exp(−x)) for x of at least kUnderflow. With exp(−x) = 2^n · 2^f, the quotient that approximates 2^f
  /// shares the one division. The relative error grows to 5e-6 at x = −80.
  LS_INLINE static Value logistic(Value x) {
    const Value exponent = M::max(M::constant(-64), x * M::constant(-kLog2E));
    const Value shifted = exponent + M::constant(kRoundingShift + 127);
    const Value f = exponent - (shifted - M::constant(kRoundingShift + 127));
    const Value even = f * f + M::constant(25.0389252F);
    const Value odd = f * M::constant(8.67777634F);
    const Value below = even - odd;
    return below / (below + M::shift_left_23(shifted) * (even + odd));
  }

  /// log(Φ / (1 − Φ)) of the normal distribution Φ: a minimax fit that keeps Φ within 1e-7, and grows without bound.
  LS_INLINE static Value normal_logit(Value x) {
    return x * polynomial(x * x, 3.13466009e-09F, -2.50518781e-07F, 7.74618729e-06F, -0.000109563873F, -6.78214419e-05F,
                          0.072668694F, 1.59576929F);
  }

  LS_INLINE static Value erf(Value x) { return tanh(normal_logit(x * M::constant(1.41421356F)) * M::constant(0.5F)); }

  /// C's pow. Exponents −1, 0, 0.5, 1, 2 and 3 use plain arithmetic; the error of others grows with |y · log x|.
  LS_INLINE static Value power(Value x, Value y) {
    const Value one = M::constant(1);
    const Value size = M::abs(x);
    const Value magnitude = M::select(M::equal(size, one), one, exp(y * log(size)));
    const Value half = y * M::constant(0.5F);
    const Value for_integer = M::select(M::equal(M::floor(half), half), magnitude, M::copy_sign(magnitude, x));
    const Value for_fraction = M::select(M::less(x, M::constant(0)), M::constant(kNan), magnitude);
    Value result = M::select(M::equal(M::floor(y), y), for_integer, for_fraction);
    result = M::select(M::equal(y, M::constant(-1)), one / x, result);
    result = M::select(M::equal(y, M::constant(0)), one, result);
    result = M::select(M::equal(y, M::constant(0.5F)), M::sqrt(x), result);
    result = M::select(M::equal(y, one), x, result);
    result = M::select(M::equal(y, M::constant(2)), x * x, result);
    return M::select(M::equal(y, M::constant(3)), x * x * x, result);
  }

 private:
  static constexpr float kLog2E = 1.44269504F;
  /// Adding this rounds a small number to an integer, which lands in the sum's lowest bits.
  static constexpr float kRoundingShift = 0x1.8p23F;

  /// exp(x) · 2^extra_exponent = power · (1 + excess), where `power` is a power of two.
  struct Exponential {
    Value power;
    Value excess;
  };

  LS_INLINE static Exponential split_exponential(Value x, float extra_exponent) {
    const Value shift = M::constant(kRoundingShift + 127 + extra_exponent);
    const Value shifted = x * M::constant(kLog2E) + shift;
    const Value n = shifted - shift;
    // log 2 in two parts, the first so short that its product with n is exact.
    const Value r = (x - n * M::constant(0.69140625F)) - n * M::constant(0.00174093056F);
    const Value curve = polynomial(r, 0.00138825248F, 0.00836654101F, 0.0416672006F, 0.166665435F, 0.49999997F);
    return {M::shift_left_23(shifted), r * r * curve + r};
  }

  /// Horner's rule, highest coefficient first.
  template <typename... Floats>
  LS_INLINE static Value polynomial(Value x, float highest, Floats... lower) {
    Value sum = M::constant(highest);
    ((sum = sum * x + M::constant(lower)), ...);
    return sum;
  }
};

}  // namespace layerscope::kit
