#pragma once

#include "engine/plan/planner.h"

namespace layerscope::library {

/// A plan of one layer of the model, with the formats that the recipe gives it there. Its inputs are those of the
/// layer that are not constant, named as in `names`, which has a name for each of the model's values.
std::shared_ptr<const Plan> plan_single_layer(const Model& model, const Recipe& recipe, size_t index,
                                              const std::vector<std::string>& names, const EngineOptions& engine);

}  // namespace layerscope::library
