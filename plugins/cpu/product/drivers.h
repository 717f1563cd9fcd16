#pragma once

#include "base/problem.h"
#include "product/weight_bounds.h"

namespace layerscope::cpu {

/// The ways to run an ordinary convolution or a dense layer. Recipes pin them by these numbers.
enum class Driver { Fastest = 0, Direct = 1, Winograd = 2, Sparse = 3 };

/// One that does not suit the layer gives way to the fastest.
KernelPointer make_driver(Driver driver, const Convolution& convolution, const WeightBounds& bounds,
                          Arithmetic arithmetic);

}  // namespace layerscope::cpu
