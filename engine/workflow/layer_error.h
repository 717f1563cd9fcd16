#pragma once

#include <vector>

#include "engine/execute/executor.h"

namespace layerscope {

/// The SQNR of each layer's first output. Both executors have run the same input, on plans of one model that were made
/// for PlanPurpose::InspectTensors.
std::vector<double> layer_sqnr_db(const Executor& exact, const Executor& approximate);

}  // namespace layerscope
