#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "engine/graph/graph.h"
#include "engine/quantize/calibration.h"
#include "engine/quantize/kernel_pin.h"
#include "engine/quantize/precision.h"
#include "engine/quantize/value_range.h"

namespace layerscope {

struct FittedWeights;

enum class Rounding {
  Fitted,  ///< see engine/fit
  Nearest,
};

/// Every precision choice. With the model, it fixes every rounding point. Cheap to copy.
struct Recipe {
  std::map<std::string, Precision> layers;  ///< by layer name; any other layer runs as its file has it
  std::shared_ptr<const Calibration> calibration;
  RangeMethod range_method = RangeMethod::LeastError;
  std::map<std::string, ValueRange> ranges;  ///< set by hand, by tensor_keys()
  Rounding rounding = Rounding::Fitted;
  /// By layer name. A layer without an entry that suits its precision and input is rounded to nearest.
  std::map<std::string, std::shared_ptr<const FittedWeights>> fitted;
  std::set<std::string> pinned;  ///< layers whose precision a search leaves alone
  /// Values that are rounded to a format whatever their layers' precisions, to measure what that costs; not saved.
  std::map<ValueId, Format> probed;
  /// By layer name. They move no rounding point, and a planner passes over those that it cannot honour.
  std::map<std::string, KernelPin> kernels;

  bool operator==(const Recipe&) const = default;
};

/// One precision for a whole network. Below 8 bits, the first and last layers with weights stay at 8. What comes before
/// and after those (scaling the input, softmax, decoding boxes) stays as it is: it costs little and rounds badly.
Recipe uniform_recipe(const Graph& graph, const Precision& precision);

/// Whether planning needs `recipe.calibration`: some layer reads integers whose format the file does not give.
bool needs_calibration(const Graph& graph, const Recipe& recipe);

/// The layer's precision in the recipe, or else in its file.
Precision precision_of(const Graph& graph, const Recipe& recipe, const Layer& layer);

}  // namespace layerscope
