#pragma once

#include <string>
#include <vector>

#include "engine/conformance/problem.h"
#include "engine/runtime/plugin.h"

namespace layerscope::conformance {

struct Outcome {
  /// For each tensor. Those inside a kernel of several layers stay empty.
  std::vector<Elements> elements;
  std::string kernels;
  size_t layers_taken = 0;  ///< by the plugin itself
};

const Plugin& reference_plugin();

/// Runs the layers from `first_layer` on as an engine might, and as awkwardly as the interface allows: on guarded,
/// poisoned memory, with the problem gone once it is prepared, and with work split and ordered at random by `seed`.
/// Throws an Error if the plugin breaks the interface, or declines a layer and there is no `stand_in` to run it.
Outcome run_layers(const Plugin& plugin, Problem& problem, uint64_t seed = 0, size_t first_layer = 0,
                   const Plugin* stand_in = nullptr);

}  // namespace layerscope::conformance
