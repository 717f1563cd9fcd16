#pragma once

#include "engine/simulate/mapping/stage_mapping.h"

namespace layerscope {

/// DMA engines, the bus interconnect and control registers.
inline constexpr Resources kInfrastructure{3000, 4500, 8, 0};

Resources stage_resources(const Workload& work, const StageMapping& mapping, const Folding& folding);

}  // namespace layerscope
