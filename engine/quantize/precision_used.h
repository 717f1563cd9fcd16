#pragma once

#include <vector>

#include "engine/quantize/recipe.h"

namespace layerscope {

/// What a layer comes to when it reads and writes these formats: codes that are narrower than asked for are kept.
Precision precision_used(const Layer& layer, Precision precision, const Format& read, const Format& written);

/// The same for each layer, as far as the file and the recipe's choices say. It needs no ranges.
std::vector<Precision> precisions_used(const Graph& graph, const Recipe& recipe);

}  // namespace layerscope
