#pragma once

#include <layerscope/plugin.h>

#include <memory>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/quantize/edge_formats.h"

namespace layerscope {

/// A product in the terms of an ONNX file, before scales and bias become multipliers and offsets.
struct ProductTerms {
  ls_weights weights{};       ///< with codes wherever the layer's weights are integers
  std::vector<float> scales;  ///< of each row of codes
  std::vector<float> bias;    ///< of each row, in real units
  /// Whether each weight has taken in the scale of its input channel, so that it multiplies code − zero.
  bool holds_input_scales = false;
};

/// An operation in the plugin interface's terms, without its tensors. It points into the model and into itself.
class LoweredOperation {
 public:
  ls_layer layer{};
  int64_t weight_bytes = 0;
  std::vector<ProductTerms> products;  ///< in the order of weights_of()

  /// Keeps a value alive for as long as `layer` may point into it.
  template <typename Value>
  const Value& keep(Value value) {
    auto kept = std::make_shared<const Value>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }

 private:
  std::vector<std::shared_ptr<const void>> kept_;
};

ls_activation describe(const Activation& activation);

/// Rounds the layer's weights and works out its multipliers. `output` is the format of its first output.
LoweredOperation lower_operation(const Graph& graph, const Layer& layer, const LayerFormats& formats,
                                 const Format& output);

}  // namespace layerscope
