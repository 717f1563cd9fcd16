#pragma once

#include <span>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/quantize/precision.h"

namespace layerscope {

/// What one layer asks of any accelerator: `planes` maps of height × width positions, with `channels` results each.
struct Workload {
  int64_t planes = 1;  ///< batch entries, depth slices or time steps
  int64_t height = 1;  ///< 1 for positions that form a list rather than a map
  int64_t width = 1;
  int64_t channels = 1;

  int64_t depth = 0;         ///< MACs for each result
  double operations = 0;     ///< other ALU steps for each result
  double window_inputs = 0;  ///< the inputs that one position multiplies
  double shared_inputs = 0;  ///< the inputs that one position takes from others, times the distance they travel
  int64_t reductions = 0;    ///< numbers that are gathered from across all positions
  bool sequential = false;   ///< each plane needs the one before it

  NumberType weights;  ///< the second factor of its products
  NumberType activations;
  double weight_bytes = 0;
  double input_bytes = 0;
  double output_bytes = 0;
  double boundary_bytes = 0;  ///< the share of those two that enters or leaves the network, or is constant
};

/// One for each layer. A layer writes its output as wide as its widest reader takes it.
std::vector<Workload> workloads_of(const Graph& graph, std::span<const Precision> precisions);

}  // namespace layerscope
