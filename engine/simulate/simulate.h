#pragma once

#include <span>

#include "engine/plan/plan.h"
#include "engine/simulate/core_array.h"
#include "engine/simulate/simulation.h"

namespace layerscope {

/// In closed form, fast enough to follow every edit. `precisions` has one entry for each layer.
Simulation simulate(const Graph& graph, std::span<const Precision> precisions, const CoreArray& target);

/// At the precisions that the plan came to.
Simulation simulate(const Plan& plan, const CoreArray& target);

}  // namespace layerscope
