#pragma once

#include <span>

#include "engine/simulate/simulation.h"

namespace layerscope {

struct Plan;

/// In closed form, fast enough to follow every edit. Refuses an impossible target or a layer that cannot fit, by name.
Simulation simulate(std::span<const LayerWork> layers, const Target& target);

/// `precisions` has one entry for each layer.
Simulation simulate(const Graph& graph, std::span<const Precision> precisions, const Target& target);

/// At the precisions that the plan came to.
Simulation simulate(const Plan& plan, const Target& target);
std::vector<LayerWork> workloads_of(const Plan& plan);

/// The cycles in which each core computes. On an FPGA, a layer's cores are its PE × SIMD lanes, and the network's are
/// its stages, in one row.
struct CoreMap {
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<int64_t> busy;  ///< row-major
  int64_t cycles = 0;

  double share(size_t core) const {
    return cycles > 0 ? static_cast<double>(busy[core]) / static_cast<double>(cycles) : 0;
  }
  bool operator==(const CoreMap&) const = default;
};

CoreMap core_map(const Target& target, const SimulatedLayer& layer);
CoreMap core_map(const Simulation& simulation);

}  // namespace layerscope
