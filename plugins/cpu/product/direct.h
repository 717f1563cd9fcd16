#pragma once

#include "base/problem.h"
#include "product/weight_bounds.h"

namespace layerscope::cpu {

/// Runs any convolution or dense layer as one matrix product.
KernelPointer make_direct(const Convolution& convolution, const WeightBounds& bounds, Arithmetic arithmetic);

/// Whether the padded input of one output row is small enough for the tile's 32-bit offsets.
bool fits_direct(const Convolution& convolution);

/// The cycles that the tile takes for it, roughly.
double direct_cycles(const Convolution& convolution, Arithmetic arithmetic);

/// What a core's own cache can be trusted to hold.
inline constexpr int64_t kCachedBytes = 512 << 10;

/// Below this, waking another thread costs more than it saves.
inline constexpr double kCyclesWorthSharing = 6000;

}  // namespace layerscope::cpu
