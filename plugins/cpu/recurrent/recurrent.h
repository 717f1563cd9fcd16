#pragma once

#include "base/problem.h"

namespace layerscope::cpu {

/// Needs plain layouts.
KernelPointer prepare_recurrent(const ls_problem& problem);

}  // namespace layerscope::cpu
