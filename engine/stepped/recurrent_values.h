#pragma once

#include "engine/stepped/layer_values.h"

namespace layerscope::stepped {

/// Every step's hidden state, not yet rounded. Each product runs on the machine, and feeds the next.
std::vector<float> recurrent_values(const Executor& executor, const Node& node, const Workload& work,
                                    const Machine& machine);

}  // namespace layerscope::stepped
