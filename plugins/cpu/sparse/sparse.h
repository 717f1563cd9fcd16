#pragma once

#include "base/problem.h"
#include "product/weight_bounds.h"

/// Products that leave out the inputs that are zero, which after a ReLU are half of them or more.
namespace layerscope::cpu {

/// Whether its inputs can be listed, and leaving out a zero changes no result.
bool can_skip_zeros(const Convolution& convolution, const WeightBounds& bounds, Arithmetic arithmetic);

/// For the zeros that the layer expects, with the reading of its weights.
double sparse_cycles(const Convolution& convolution, Arithmetic arithmetic);

KernelPointer make_sparse(const Convolution& convolution, Arithmetic arithmetic);

}  // namespace layerscope::cpu
