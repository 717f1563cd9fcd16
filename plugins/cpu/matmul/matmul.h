#pragma once

#include "base/problem.h"

namespace layerscope::cpu {

/// Needs plain layouts.
KernelPointer prepare_matmul(const ls_problem& problem);

}  // namespace layerscope::cpu
