#pragma once

#include "engine/graph/graph.h"

namespace layerscope {

/// The work of one run of a layer, by the textbook algorithm, whatever kernel runs it.
struct Cost {
  int64_t macs = 0;
  int64_t other_operations = 0;  ///< comparisons, additions and moves of layers that multiply by no matrix
  int64_t weights = 0;
};

Cost cost_of(const Graph& graph, const Layer& layer);

}  // namespace layerscope
