#include "cli/setup_summary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "engine/describe/preprocessing_fields.h"

namespace layerscope::cli {
namespace {

/// "int8", or "int4 (19 layers), int8 (2 layers)". Where there are layers with weights, only they count.
std::string precision_summary(const Setup& setup) {
  const Graph& graph = setup.model->graph;
  std::map<std::string, int> counts;
  const auto has_weights = [](const Layer& layer) { return !weights_of(layer.operation).empty(); };
  const bool any_weights = std::ranges::any_of(graph.layers, has_weights);
  for (const Layer& layer : graph.layers) {
    if (has_weights(layer) || !any_weights) ++counts[to_string(precision_of(graph, setup.recipe, layer))];
  }
  if (counts.size() == 1) return counts.begin()->first;
  std::string summary;
  for (const auto& [precision, count] : counts) {
    summary += concatenate(summary.empty() ? "" : ", ", precision, " (", count, count == 1 ? " layer)" : " layers)");
  }
  return summary;
}

}  // namespace

Table setup_facts(const Setup& setup) {
  Table facts = fact_table();
  facts.add({"Model", setup.model->name});
  facts.add({"Precision", precision_summary(setup)});
  if (setup.recipe.calibration) facts.add({"Ranges from", setup.recipe.calibration->source});
  return facts;
}

Table picture_facts(const Setup& setup) {
  const Preprocessing& steps = setup.model->preprocessing;
  const Json names = describe::preprocessing_json(steps);
  const auto name = [&](const char* key) { return names.at(key).get<std::string>(); };
  Table facts = setup_facts(setup);
  facts.add(
      {"Preprocessing", fmt::format("{} {}, {}, {}, ({} / {} − {}) / {}", name("fit"), steps.crop_fraction,
                                    name("filter"), name("channel_order"), steps.invert ? "(255 − pixel)" : "pixel",
                                    steps.pixel_divisor, steps.mean, steps.deviation)});
  return facts;
}

std::string json_with_setup(const Setup& setup, const Json& results) {
  Json object{{"version", 1},
              {"model", setup.model->name},
              {"precision", precision_summary(setup)},
              {"calibration", setup.recipe.calibration ? Json(setup.recipe.calibration->source) : Json()},
              {"notes", setup.model->notes}};
  object.update(results);
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace layerscope::cli
