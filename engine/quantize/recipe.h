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

/// One precision for a whole network. Below 8 bits, the first and last layers with weights stay at 8. What comes before
/// and after those (scaling the input, softmax, decoding boxes) stays as it is: it costs little and rounds badly.
Recipe uniform_recipe(const Graph& graph, const Precision& precision);

/// Whether planning needs `recipe.calibration`: some layer reads integers whose format the file does not give.
bool needs_calibration(const Graph& graph, const Recipe& recipe);

/// Whether a file's own rounding already meets an integer type, so that its codes are used as they are.
bool already_within(const Format& given, const NumberType& type);

/// The layer's precision in the recipe, or else in its file.
Precision precision_of(const Graph& graph, const Recipe& recipe, const Layer& layer);

}  // namespace layerscope
