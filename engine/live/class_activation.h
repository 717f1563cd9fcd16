#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/live/feature_maps.h"

namespace layerscope {

/// The layers between a classifier's last feature maps and its scores.
struct ClassifierHead {
  std::vector<int> layers;  ///< the last first
  int maps_layer = 0;       ///< writes the maps
};

/// Nothing unless those layers are global averages, reshapes, dense layers (or convolutions that act as one),
/// activations and a final softmax, at batch 1.
std::optional<ClassifierHead> classifier_head(const Graph& graph);

/// For each position of the last maps, what it adds to a class's score before the softmax: the sum over channels of
/// value × gradient. Every activation in the head counts as a ReLU. `read` gives a value of the current run.
FeatureMaps class_activation_map(const Graph& graph, const ClassifierHead& head, int class_index,
                                 const std::function<Tensor(ValueId)>& read);

}  // namespace layerscope
