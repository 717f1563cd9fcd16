#pragma once

#include <string>

#include "engine/quantize/recipe.h"

namespace layerscope {

/// "int8", or "int4 (19 layers), int8 (2 layers)". Where there are layers with weights, only they count.
std::string precision_summary(const Graph& graph, const Recipe& recipe);

}  // namespace layerscope
