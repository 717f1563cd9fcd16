#pragma once

#include "base/problem.h"
#include "product/weight_bounds.h"

namespace layerscope::cpu {

/// A Winograd kernel for the convolution, if one is exact for its integers and promises to take fewer cycles; else
/// null.
KernelPointer make_winograd_if_faster(const Convolution& convolution, const WeightBounds& bounds, double cycles);

}  // namespace layerscope::cpu
