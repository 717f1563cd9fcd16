#include "engine/tune/probes.h"

#include "engine/execute/sample_keeper.h"
#include "engine/fit/fit_recipe.h"

namespace layerscope {

Recipe weights_probe(const Graph& graph, const Recipe& recipe, int layer) {
  const std::string& name = graph.layers[layer].name;
  Precision precision = precision_of(graph, recipe, graph.layers[layer]);
  precision.activations = {};
  Recipe probe{.layers = {{name, precision}}};
  if (const auto fitted = recipe.fitted.find(name); fitted != recipe.fitted.end()) probe.fitted.insert(*fitted);
  return probe;
}

Recipe tensor_probe(ValueId value, Format format) { return {.probed = {{value, std::move(format)}}}; }

bool passes_codes_on(const Graph& graph, const EdgeFormats& formats, int layer) {
  const Layer& passing = graph.layers[layer];
  return moves_values(passing) && formats.layers[layer].inputs[0].format == formats.stored[passing.outputs[0]];
}

Samples probing_samples(const Samples& samples, size_t count) {
  return spread_choice(samples, std::min(count, (samples.size() + 1) / 2));
}

Recipe with_weights_fitted_alone(const std::shared_ptr<const Model>& model, Recipe recipe, const Samples& probed,
                                 int threads, const Progress& progress) {
  constexpr size_t kSamples = 48;
  if (!recipe.calibration || recipe.calibration->kept.empty()) return recipe;
  auto fewer = std::make_shared<Calibration>(*recipe.calibration);
  std::erase_if(fewer->kept, [&](const auto& sample) { return std::ranges::count(probed, sample) > 0; });
  fewer->kept = spread_choice(fewer->kept, kSamples);
  recipe.calibration = std::move(fewer);
  recipe.fitted.clear();
  return fit_recipe(model, std::move(recipe), {threads, true}, progress);
}

}  // namespace layerscope
