#pragma once

#include <vector>

#include "engine/fit/sweep.h"

namespace layerscope {

/// What a convolution or dense layer reads at some of its output positions: a row of real numbers for each.
struct Patches {
  int64_t count = 0;
  std::vector<float> inputs;     ///< a row has the columns of the weights, for one group after another
  std::vector<float> residuals;  ///< a row has the output channels; empty without a residual
};

/// Takes about `wanted` positions, the same in every sweep over the same samples. The sweep stands before the layer.
Patches take_patches(const Graph& graph, const Layer& layer, const Sweep& sweep, size_t samples, int64_t wanted,
                     int threads);

}  // namespace layerscope
