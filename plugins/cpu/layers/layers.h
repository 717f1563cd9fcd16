#pragma once

#include "base/problem.h"

/// The kernels that take one layer. `arrange_…` sets the layouts that `prepare_…` needs.
namespace layerscope::cpu {}  // namespace layerscope::cpu
