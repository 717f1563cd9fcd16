#include <algorithm>

#include "cli/commands.h"
#include "cli/divergence_summary.h"
#include "engine/execute/sample_keeper.h"
#include "engine/report/json_text.h"
#include "engine/report/precision_summary.h"
#include "engine/report/text.h"
#include "engine/tune/compare.h"
#include "engine/workflow/ranges.h"

namespace layerscope::cli {
namespace {

constexpr size_t kComparedSamples = 64;

/// A recipe file keeps its own ranges. Any other word is a precision for the whole network.
Setup set_up_side(const std::shared_ptr<const Model>& model, ModelOptions options, const std::string& word,
                  const Progress& progress) {
  std::error_code missing;
  const std::filesystem::path path = word;
  if (std::filesystem::is_regular_file(path, missing) || path.has_extension()) {
    options.recipe = path;
    if (apply_choices(model, options).recipe.calibration) options.calibration.clear();
  } else {
    options.precision = parse_precision(word);
  }
  return set_up(model, options, progress);
}

Json comparison_json(const Call& call, const std::vector<Setup>& setups, const std::vector<ComparedRecipe>& sides) {
  Json json{{"version", 1}, {"model", setups[0].model->name}};
  for (size_t side = 0; side < sides.size(); ++side) {
    Json recipe{{"name", call.inputs[side]},
                {"precision", precision_summary(setups[side].model->graph, setups[side].recipe)},
                {"latency_ms", sides[side].milliseconds},
                {"weight_bytes", sides[side].weight_bytes},
                {"activation_bytes", sides[side].activation_bytes}};
    recipe.update(divergence_json(sides[side].divergence));
    json["recipes"].push_back(std::move(recipe));
  }
  const std::vector<Layer>& layers = setups[0].model->graph.layers;
  for (size_t index = 0; index < layers.size(); ++index) {
    Json layer{{"name", layers[index].name}};
    for (const ComparedRecipe& side : sides) {
      const ComparedLayer& figures = side.layers[index];
      layer["precision"].push_back(to_string(figures.precision));
      layer["latency_ms"].push_back(figures.milliseconds);
      layer["weight_bytes"].push_back(figures.weight_bytes);
      layer["sqnr_db"].push_back(sqnr_json(figures.sqnr_db));
    }
    json["layers"].push_back(std::move(layer));
  }
  return json;
}

std::string comparison_text(const Call& call, const Graph& graph, const ComparedRecipe& a, const ComparedRecipe& b,
                            const std::string& source) {
  constexpr Table::Align kRight = Table::Align::Right;
  const auto size_text = [](int64_t bytes) { return bytes > 0 ? bytes_text(bytes) : ""; };
  Table table({{"Layer"},
               {"A"},
               {"B"},
               {"Time A", kRight},
               {"Time B", kRight},
               {"Size A", kRight},
               {"Size B", kRight},
               {"SQNR A", kRight},
               {"SQNR B", kRight}});
  for (size_t index = 0; index < graph.layers.size(); ++index) {
    const ComparedLayer& left = a.layers[index];
    const ComparedLayer& right = b.layers[index];
    table.add({graph.layers[index].name, to_string(left.precision), to_string(right.precision),
               milliseconds_text(left.milliseconds), milliseconds_text(right.milliseconds),
               size_text(left.weight_bytes), size_text(right.weight_bytes), sqnr_text(left.sqnr_db),
               sqnr_text(right.sqnr_db)});
  }
  Table totals({{""}, {"A: " + call.inputs[0]}, {"B: " + call.inputs[1]}});
  totals.add({"Least latency", milliseconds_text(a.milliseconds), milliseconds_text(b.milliseconds)});
  totals.add({"Weights", bytes_text(a.weight_bytes), bytes_text(b.weight_bytes)});
  totals.add({"Peak activations", bytes_text(a.activation_bytes), bytes_text(b.activation_bytes)});
  totals.add({"Output", divergence_text(a.divergence), divergence_text(b.divergence)});
  Table facts = fact_table();
  facts.add({"Measured on", source});
  return table.text() + '\n' + totals.text() + '\n' + facts.text();
}

}  // namespace

Output compare_command(const Call& call, const Progress& progress) {
  if (!call.model.recipe.empty() || !call.model.save_recipe.empty())
    refuse("compare takes its two recipes after MODEL, and saves none");
  const std::shared_ptr<const Model> opened = open_model(call.model, progress);
  const std::vector setups{set_up_side(opened, call.model, call.inputs[0], progress),
                           set_up_side(opened, call.model, call.inputs[1], progress)};
  if (setups[0].model->preprocessing != setups[1].model->preprocessing) {
    refuse(call.inputs[0], " and ", call.inputs[1], " preprocess pictures differently, so their layers do not compare");
  }
  const std::shared_ptr<const Model>& model = setups[0].model;
  const SampleSet samples = gather_samples(*model, call.model.calibration, progress);
  const Samples chosen = spread_choice(samples.samples, kComparedSamples);
  const std::vector<ComparedRecipe> sides =
      compare(model, {setups[0].recipe, setups[1].recipe}, chosen, call.model.engine, progress);
  return {call.json ? json_text(comparison_json(call, setups, sides)) + '\n'
                    : comparison_text(call, model->graph, sides[0], sides[1],
                                      concatenate(samples.source, " (", chosen.size(), " samples used)")),
          model->notes};
}

}  // namespace layerscope::cli
