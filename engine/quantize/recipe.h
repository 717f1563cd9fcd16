#pragma once

#include <map>
#include <memory>
#include <string>

#include "engine/graph/graph.h"
#include "engine/quantize/calibration.h"
#include "engine/quantize/precision.h"

namespace layerscope {

/// Every precision choice. With the model, it fixes every rounding point. Cheap to copy.
struct Recipe {
  std::map<std::string, Precision> layers;  ///< by layer name; any other layer runs as its file has it
  std::shared_ptr<const Calibration> calibration;

  bool operator==(const Recipe&) const = default;
};

/// One precision for every layer. Below 8 bits, the first and last layers with weights stay at 8, as do the layers
/// before the first and after the last.
Recipe uniform_recipe(const Graph& graph, const Precision& precision);

/// Whether planning needs `recipe.calibration`: some layer reads integers whose format the file does not give.
bool needs_calibration(const Graph& graph, const Recipe& recipe);

/// The layer's precision in the recipe, or else in its file.
Precision precision_of(const Graph& graph, const Recipe& recipe, const Layer& layer);

}  // namespace layerscope
