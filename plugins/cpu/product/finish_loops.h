#pragma once

#include "product/finisher.h"

namespace layerscope::cpu {

/// The single-pass loop that stores the layer's output, or null if there is none for its activation and formats.
FinishFunction storing_loop(const Convolution& convolution, bool integer_sums);

/// Likewise for Finisher::keep.
FinishFunction keeping_loop(const Convolution& convolution, bool integer_sums);

}  // namespace layerscope::cpu
