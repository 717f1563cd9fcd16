#pragma once

#include "base/problem.h"

/// Convolutions and dense layers.
namespace layerscope::cpu {

/// How many layers of the chain one kernel takes, whose layouts it sets; 0 and a reason if it takes none.
int32_t accept_product(const ls_problem& problem, const char** reason);

/// How many alternatives the first layer has.
int32_t product_variants(const ls_problem& problem);

KernelPointer prepare_product(const ls_problem& problem);

}  // namespace layerscope::cpu
