#pragma once

#include <string>
#include <vector>

#include "engine/graph/model.h"

namespace layerscope::pipeline {

/// A layer kind or option as users write it.
struct LayerExample {
  std::string name;
  Shape input;
  std::string layers;  ///< they follow a layer named "before", which keeps the input's shape
  bool jumps = false;  ///< a small error in its input can change its result by any amount
};

std::vector<LayerExample> layer_examples();

/// Between two layers with weights, so that the example reads and writes codes in the layouts that it meets in
/// networks.
std::shared_ptr<const Model> between_products(const LayerExample& example);

}  // namespace layerscope::pipeline
