#pragma once

#include <vector>

#include "engine/graph/graph.h"

namespace layerscope {

/// For each value, a guess at the share of its elements that are exactly zero. It follows from the graph alone, so the
/// kernels that it leads to depend on no sample.
std::vector<float> guess_zero_shares(const Graph& graph);

}  // namespace layerscope
