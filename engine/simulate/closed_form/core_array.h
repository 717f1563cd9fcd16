#pragma once

#include "engine/simulate/simulation.h"

namespace layerscope {

/// Chooses the layer's partitions unless they are pinned, and fills in what it costs.
void run_on(const CoreArray& array, SimulatedLayer& layer);

CoreMap busy_cores(const CoreArray& array, const SimulatedLayer& layer);

}  // namespace layerscope
