#include "engine/quantize/precision_used.h"

#include "engine/quantize/weight_rounding.h"

namespace layerscope {

Precision precision_used(const Layer& layer, Precision precision, const Format& read, const Format& written) {
  const bool converts = std::holds_alternative<op::Convert>(layer.operation);
  const Format& input = converts ? written : read;
  if (converts || already_within(input, precision.activations)) precision.activations = type_of(input);
  const std::vector<const op::Weights*> weights = weights_of(layer.operation);
  if (weights.empty()) {
    precision.weights = precision.activations;
  } else if (keeps_given_codes(*weights[0], precision)) {
    precision.weights = type_of(weights[0]->given_format);
  }
  return precision;
}

std::vector<Precision> precisions_used(const Graph& graph, const Recipe& recipe) {
  std::vector<Precision> precisions;
  precisions.reserve(graph.layers.size());
  for (const Layer& layer : graph.layers) {
    precisions.push_back(precision_used(layer, precision_of(graph, recipe, layer),
                                        graph.values[layer.inputs[0]].given_format,
                                        graph.values[layer.outputs[0]].given_format));
  }
  return precisions;
}

}  // namespace layerscope
