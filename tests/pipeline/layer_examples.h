#pragma once

#include <string>
#include <vector>

#include "engine/graph/tensor.h"

namespace layerscope::pipeline {

/// A layer kind or option as users write it.
struct LayerExample {
  std::string name;
  Shape input;
  std::string layers;  ///< they follow a layer named "before", which keeps the input's shape
  bool jumps = false;  ///< a small error in its input can change its result by any amount
};

std::vector<LayerExample> layer_examples();

}  // namespace layerscope::pipeline
