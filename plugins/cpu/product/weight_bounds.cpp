#include "product/weight_bounds.h"

#include <algorithm>

#include "base/buffer.h"
#include "base/dot.h"

namespace layerscope::cpu {
namespace {

/// Up to this many rows, a product spends its time reading weights.
constexpr int64_t kFewRows = 2;

/// The largest magnitude of code − zero.
int64_t largest_input(const ls_format& format) {
  int64_t largest = 0;
  for (int32_t channel = 0; channel < format.count; ++channel) {
    const int32_t zero = kit::zero_of(format, channel);
    largest = std::max<int64_t>({largest, std::abs(format.highest - zero), std::abs(format.lowest - zero)});
  }
  return largest;
}

Arithmetic float_arithmetic(const Convolution& convolution) {
  if (convolution.product.weights.encoding != LS_WEIGHTS_BF16) return Arithmetic::Float;
  if (convolution.input.format.element == LS_BF16 && has_bf16_dot()) return Arithmetic::Bf16Pairs;
  return convolution.pixels() <= kFewRows ? Arithmetic::Bf16Weights : Arithmetic::Float;
}

}  // namespace

WeightBounds bounds_of(const Convolution& convolution) {
  if (!convolution.is_integer()) return {};
  const ls_weights& weights = convolution.product.weights;
  const int64_t input = largest_input(convolution.input.format);
  WeightBounds bounds;
  std::vector<int32_t> row(weights.columns);
  for (int64_t output = 0; output < weights.rows; ++output) {
    kit::unpack_row(weights, output, row.data());
    int32_t lowest = bounds.lowest;
    int32_t highest = bounds.highest;
    int64_t magnitudes = 0;
    for (const int32_t weight : row) {
      lowest = std::min(lowest, weight);
      highest = std::max(highest, weight);
      magnitudes += std::abs(weight);
    }
    const int64_t sum = magnitudes * input + std::abs(int64_t{convolution.product.bias[output]});
    bounds = {lowest, highest, std::max(bounds.largest_sum, sum)};
  }
  return bounds;
}

Arithmetic choose_arithmetic(const Convolution& convolution, const WeightBounds& bounds) {
  if (!convolution.is_integer()) return float_arithmetic(convolution);
  const ls_format& input = convolution.input.format;
  const ls_weights& weights = convolution.product.weights;
  if (needs_wide_sums(bounds) || input.element == LS_I16 || !bounds.within(INT8_MIN, INT8_MAX))
    return Arithmetic::Pairs;
  if (input.element == LS_BIT && weights.encoding == LS_WEIGHTS_SIGN && convolution.groups == 1) {
    return kit::is_sign(input) ? Arithmetic::Signs : Arithmetic::Flags;
  }
  // These tiles sum raw codes times weights at the top of a byte, which must not wrap before it is shifted down.
  if (convolution.pixels() <= kFewRows && weights.columns * UINT8_MAX * -INT8_MIN <= INT32_MAX) {
    if (bounds.within(-2, 1)) return Arithmetic::Crumbs;
    if (bounds.within(-8, 7)) return Arithmetic::Nibbles;
  }
  int32_t highest_operand = input.highest + operand_shift(input, LS_U8);
  for (int32_t channel = 0; channel < input.count; ++channel) {
    highest_operand = std::max(highest_operand, kit::zero_of(input, channel));
  }
  if (2 * highest_operand * std::max(bounds.highest, -bounds.lowest) <= INT16_MAX) return Arithmetic::SmallBytes;
  return kHasByteDot || convolution.pixels() <= kFewRows ? Arithmetic::Bytes : Arithmetic::Pairs;
}

const char* name_of(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::Float:
    case Arithmetic::Bf16Weights:
      return "fp32";
    case Arithmetic::Bf16Pairs:
      return "bf16";
    case Arithmetic::Pairs:
      return "int16";
    case Arithmetic::Signs:
    case Arithmetic::Flags:
      return "popcount";
    case Arithmetic::Nibbles:
      return "int8 packed 4-bit";
    case Arithmetic::Crumbs:
      return "int8 packed 2-bit";
    default:
      return "int8";
  }
}

}  // namespace layerscope::cpu
