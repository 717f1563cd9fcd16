#include "engine/tune/fix.h"

#include "engine/graph/error.h"

namespace layerscope {
namespace {

/// The next width up that has kernels of its own.
NumberType wider(const NumberType& type) {
  if (type.kind != NumberType::Kind::Integer || type.bits >= 12) return {};
  return NumberType::integer(type.bits < 8 ? 8 : 12);
}

/// Integers on one side only would be emulated.
Precision widened(Precision precision, NumberType Precision::*side, const NumberType& type) {
  if (type == NumberType()) return {};
  if ((precision.*side).bits < type.bits) precision.*side = type;
  return {precision.weights, precision.activations, precision.power_of_two};
}

}  // namespace

Recipe Fix::applied_to(Recipe recipe) const {
  for (const auto& [name, precision] : layers) recipe.layers[name] = precision;
  recipe.ranges.erase(range_to_forget);
  recipe.range_method = range_method.value_or(recipe.range_method);
  return recipe;
}

Fix widen_weights(const Graph& graph, const Recipe& recipe, int layer) {
  const Precision old = precision_of(graph, recipe, graph.layers[layer]);
  const bool only_limited = old.winograd && old.weights.bits == 8;
  const Precision precision = widened(old, &Precision::weights, only_limited ? old.weights : wider(old.weights));
  return {"Run it at " + to_string(precision), {{graph.layers[layer].name, precision}}};
}

Fix widen_tensor(const Graph& graph, const Recipe& recipe, ValueId value, const Format& format) {
  const NumberType type = wider(type_of(format));
  const std::vector<std::vector<int>> consumers = graph.consumers();
  Fix fix;
  std::string first;
  for (std::vector<ValueId> open{value}; !open.empty();) {
    const ValueId read = open.back();
    open.pop_back();
    for (const int consumer : consumers[read]) {
      const Layer& layer = graph.layers[consumer];
      if (!recipe.layers.contains(layer.name) || fix.layers.contains(layer.name)) continue;
      Precision precision = widened(recipe.layers.at(layer.name), &Precision::activations, type);
      if (weights_of(layer.operation).empty()) precision.weights = precision.activations;
      fix.layers[layer.name] = precision;
      if (first.empty()) first = layer.name;
      if (moves_values(layer)) open.push_back(layer.outputs[0]);
    }
  }
  fix.description =
      concatenate("Let ", first, fix.layers.size() > 1 ? concatenate(" and ", fix.layers.size() - 1, " more") : "",
                  " read it as ", to_string(type));
  return fix;
}

std::optional<Fix> release_range(const Graph& graph, const Recipe& recipe, ValueId value) {
  const std::string key = tensor_keys(graph)[value];
  if (recipe.ranges.contains(key))
    return Fix{.description = "Forget the range that was set by hand", .range_to_forget = key};
  if (recipe.range_method != RangeMethod::Percentile) return std::nullopt;
  return Fix{.description = "Choose ranges by least error", .range_method = RangeMethod::LeastError};
}

}  // namespace layerscope
