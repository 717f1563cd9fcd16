#pragma once

#include "engine/simulate/simulation.h"

namespace layerscope {

/// Folds the stages that are not pinned, and fills in what each of them and the whole design cost.
void run_as_pipeline(const Fpga& fpga, Simulation& simulation);

CoreMap busy_cores(const Fpga& fpga, const SimulatedLayer& stage);

}  // namespace layerscope
