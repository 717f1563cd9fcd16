#pragma once

#include <optional>
#include <vector>

#include "engine/quantize/activation_format.h"
#include "engine/quantize/recipe.h"

namespace layerscope {

/// How a layer reads one input.
struct InputFormat {
  Format format;  ///< where it differs from the value's stored format, a conversion comes first
  /// For an emulated width: the rounding that is applied to the fp32 values.
  std::optional<Activation> snap;
};

struct LayerFormats {
  Precision precision;  ///< with the fraction bits and the shift that were used
  std::vector<InputFormat> inputs;
  Format hidden;                                        ///< a recurrent layer's state, as its product reads it
  const ChannelStatistics* input_statistics = nullptr;  ///< of input 0, if known; the recipe's calibration owns them
  int statistics_axis = -1;
  std::shared_ptr<const FittedWeights> fitted;  ///< the recipe's, which may be for another grid
};

/// Every rounding point of the activations. It follows from model and recipe alone, never from kernels.
struct EdgeFormats {
  std::vector<Format> stored;  ///< for each value
  std::vector<LayerFormats> layers;
};

/// Whether its outputs are a selection of its inputs, so that one format serves both and nothing is rounded twice.
bool moves_values(const Layer& layer);

/// Whether the layer reads that input only to add it to its product.
bool is_residual(const Layer& layer, ValueId value);

/// Remembers the formats that were chosen for one graph, so that a changed recipe searches only for those it touches.
class FormatCache {
 public:
  const Format& choose(const Recipe& recipe, ValueId value, const ChannelStatistics& statistics,
                       const FormatRequest& request);

 private:
  std::shared_ptr<const Calibration> calibration_;
  std::map<ValueId, std::vector<std::pair<FormatRequest, Format>>> chosen_;
};

/// A value is stored as its file has it; else in fp32 if it enters or leaves the graph or an fp32 layer writes it; else
/// in the widest type that its readers ask for.
EdgeFormats assign_formats(const Graph& graph, const Recipe& recipe);
EdgeFormats assign_formats(const Graph& graph, const Recipe& recipe, FormatCache& cache);

}  // namespace layerscope
