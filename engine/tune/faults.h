#pragma once

#include <map>

#include "engine/tune/causes.h"

namespace layerscope {

/// Something far beyond what training leaves in a model. What it costs says little: a loud channel that decides the
/// output alone survives any rounding, and a layer after it may lose more than the one that is at fault.
struct Fault {
  Explanation explanation;
  bool in_weights = false;
};

/// By layer. A fault passes into the tensors after it, so only the layer where it arises is named.
std::map<int, Fault> find_faults(const Graph& graph, const Calibration& calibration);

}  // namespace layerscope
