#pragma once

#include "engine/simulate/simulation.h"

namespace layerscope {

/// An FPGA has `small_memories` beside its lanes, where the arrays share a large one.
Energy energy_of(const Workload& work, const Counts& counts, bool small_memories);

}  // namespace layerscope
