#pragma once

#include "product/finisher.h"

namespace layerscope::cpu {

/// The epilogue as one loop that writes the output tensor; null for the rarer combinations.
FinishFunction storing_loop(const Convolution& convolution, bool integer_sums);

}  // namespace layerscope::cpu
