#pragma once

#include "engine/simulate/simulation.h"

namespace layerscope {

Energy energy_of(const Workload& work, const Counts& counts);

}  // namespace layerscope
