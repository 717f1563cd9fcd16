#pragma once

#include "engine/simulate/simulation.h"

namespace layerscope {

/// Fills in what the layer costs.
void run_on(const SystolicArray& array, SimulatedLayer& layer);

CoreMap busy_cores(const SystolicArray& array, const SimulatedLayer& layer);

}  // namespace layerscope
