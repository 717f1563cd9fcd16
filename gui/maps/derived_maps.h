#pragma once

#include <optional>

#include "engine/graph/graph.h"
#include "engine/live/feature_maps.h"

namespace layerscope::gui {

/// A layer's weights as its file has them. A convolution gives one map for each output channel, in which the kernels
/// of its input channels lie side by side; a matrix gives one map. Nothing for a layer without weights.
std::optional<FeatureMaps> weight_maps(const Graph& graph, int layer);

/// One channel alone, or for −1 the mean of all.
FeatureMaps single_map(const FeatureMaps& maps, int channel);

}  // namespace layerscope::gui
