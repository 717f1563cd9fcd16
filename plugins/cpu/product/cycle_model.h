#pragma once

#include <algorithm>

#include "base/dot.h"
#include "product/convolution.h"
#include "product/tile.h"

/// What the estimates that choose between drivers have in common. They count two products for each cycle.
namespace layerscope::cpu {

/// Only where the processor has one instruction for a product does a step cost half a cycle.
inline double step_cost(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::SmallBytes && !kHasByteDot ? 1.5 : 1;
}

/// Of the weights as they are, in the operands' width.
inline int64_t weight_bytes(const Convolution& convolution, Arithmetic arithmetic) {
  const ls_weights& weights = convolution.product.weights;
  return weights.rows * weights.columns * kit::element_bits(operand_element(arithmetic)) / 8;
}

/// Reading the weights overlaps with most of the arithmetic.
inline double with_weight_traffic(double cycles, double bytes) {
  /// What one core streams from beyond its own cache.
  constexpr double kBytesPerCycle = 10;
  const double traffic = bytes / kBytesPerCycle;
  return std::max(cycles, traffic) + std::min(cycles, traffic) / 4;
}

}  // namespace layerscope::cpu
