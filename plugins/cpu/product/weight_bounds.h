#pragma once

#include <cstdint>
#include <vector>

#include "product/convolution.h"
#include "product/tile.h"

namespace layerscope::cpu {

/// What an integer product's weights imply for any input. All zero for float weights.
struct WeightBounds {
  int32_t lowest = 0;
  int32_t highest = 0;
  /// No sum of (code − zero) × weight over any of a row's taps, with or without its bias, is larger than this.
  int64_t largest_sum = 0;

  bool within(int32_t low, int32_t high) const { return lowest >= low && highest <= high; }
};

WeightBounds bounds_of(const Convolution& convolution);

/// The fastest arithmetic that is exact for the layer. Pairs may need several passes; see `needs_wide_sums`.
Arithmetic choose_arithmetic(const Convolution& convolution, const WeightBounds& bounds);

inline bool needs_wide_sums(const WeightBounds& bounds) {
  return bounds.largest_sum > INT32_MAX || !bounds.within(INT16_MIN, INT16_MAX);
}

/// What an input's code is raised by to become an operand: signs become bytes as 0 and 2.
inline int32_t operand_shift(const ls_format& input, ls_element operand) {
  return operand != LS_BIT && kit::is_sign(input) ? 1 : 0;
}

/// "fp32", "int8", "popcount" and so on, for kernel names.
const char* name_of(Arithmetic arithmetic);

}  // namespace layerscope::cpu
