#include "engine/quantize/recipe.h"

#include <algorithm>

namespace layerscope {
namespace {

constexpr int kOuterLayerBits = 8;

bool has_weights(const Layer& layer) { return !weights_of(layer.operation).empty(); }

/// For each layer, whether a layer with weights lies on some path that leads to it.
std::vector<bool> follows_weights(const Graph& graph) {
  std::vector<bool> reached(graph.values.size());
  std::vector<bool> follows;
  for (const Layer& layer : graph.layers) {
    follows.push_back(std::ranges::any_of(layer.inputs, [&](ValueId input) { return reached[input]; }));
    for (const ValueId output : layer.outputs) reached[output] = follows.back() || has_weights(layer);
  }
  return follows;
}

/// For each layer, whether one of the `marked` layers lies on some path that leaves it.
std::vector<bool> precedes_any(const Graph& graph, const std::vector<bool>& marked) {
  std::vector<bool> reaches(graph.values.size());
  std::vector<bool> precedes(graph.layers.size());
  for (size_t index = graph.layers.size(); index-- > 0;) {
    const Layer& layer = graph.layers[index];
    precedes[index] = std::ranges::any_of(layer.outputs, [&](ValueId output) { return reaches[output]; });
    if (!precedes[index] && !marked[index]) continue;
    for (const ValueId input : layer.inputs) reaches[input] = true;
  }
  return precedes;
}

Precision for_outer_layer(Precision precision) {
  for (NumberType* type : {&precision.weights, &precision.activations}) {
    type->bits = std::max(type->bits, kOuterLayerBits);
  }
  precision.winograd = false;
  return precision;
}

}  // namespace

Recipe uniform_recipe(const Graph& graph, const Precision& precision) {
  const std::vector<bool> follows = follows_weights(graph);
  std::vector<bool> weighted;
  for (const Layer& layer : graph.layers) weighted.push_back(has_weights(layer));
  const std::vector<bool> precedes = precedes_any(graph, weighted);
  std::vector<bool> inner(graph.layers.size());
  for (size_t index = 0; index < inner.size(); ++index)
    inner[index] = weighted[index] && follows[index] && precedes[index];
  const std::vector<bool> precedes_inner = precedes_any(graph, inner);
  const bool any_weights = std::ranges::any_of(graph.layers, has_weights);

  Recipe recipe;
  for (size_t index = 0; index < graph.layers.size(); ++index) {
    const Layer& layer = graph.layers[index];
    if (!any_weights || precision == Precision() || inner[index] || (follows[index] && precedes_inner[index])) {
      recipe.layers[layer.name] = precision;
    } else if (weighted[index] || (follows[index] && precedes[index])) {
      recipe.layers[layer.name] = for_outer_layer(precision);
    }
  }
  return recipe;
}

bool needs_calibration(const Graph& graph, const Recipe& recipe) {
  return std::ranges::any_of(graph.layers, [&](const Layer& layer) {
    const auto chosen = recipe.layers.find(layer.name);
    if (chosen == recipe.layers.end() || !chosen->second.activations.is_integer()) return false;
    const auto lacks_format = [&](ValueId input) {
      const Value& value = graph.values[input];
      return !value.constant &&
             (chosen->second.power_of_two || !already_within(value.given_format, chosen->second.activations));
    };
    return std::holds_alternative<op::Recurrent>(layer.operation) || std::ranges::any_of(layer.inputs, lacks_format);
  });
}

Precision precision_of(const Graph& graph, const Recipe& recipe, const Layer& layer) {
  if (const auto chosen = recipe.layers.find(layer.name); chosen != recipe.layers.end()) return chosen->second;
  const NumberType activations = type_of(graph.values[layer.inputs[0]].given_format);
  const std::vector<const op::Weights*> weights = weights_of(layer.operation);
  return {weights.empty() ? activations : type_of(weights[0]->given_format), activations};
}

}  // namespace layerscope
