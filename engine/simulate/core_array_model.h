#pragma once

#include "engine/simulate/core_array.h"
#include "engine/simulate/simulation.h"
#include "engine/simulate/workload.h"

namespace layerscope {

/// What one layer costs on the array, in closed form. docs/simulation.md gives the formulas.
ArrayUse run_on(const CoreArray& target, const Workload& work);

}  // namespace layerscope
