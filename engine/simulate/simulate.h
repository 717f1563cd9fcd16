#pragma once

#include <span>

#include "engine/simulate/simulation.h"

namespace layerscope {

struct Plan;
struct Recipe;

/// In closed form, fast enough to follow every edit. Refuses an impossible target or a layer that cannot fit, by name.
Simulation simulate(std::span<const LayerWork> layers, const Target& target);

/// `precisions` has one entry for each layer.
Simulation simulate(const Graph& graph, std::span<const Precision> precisions, const Target& target);

/// At the precisions of the plan's recipe.
Simulation simulate(const Plan& plan, const Target& target);

/// Only the recipe's precisions matter, so it needs no ranges.
std::vector<LayerWork> workloads_of(const Graph& graph, const Recipe& recipe);
/// For trying the same network on another target.
std::vector<LayerWork> workloads_of(const Simulation& simulation);

CoreMap core_map(const Target& target, const SimulatedLayer& layer);
CoreMap core_map(const Simulation& simulation);

}  // namespace layerscope
