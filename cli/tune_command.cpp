#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/divergence_summary.h"
#include "engine/report/precision_summary.h"
#include "engine/report/text.h"
#include "engine/tune/tune.h"
#include "engine/workflow/recipe_file.h"

namespace layerscope::cli {
namespace {

TuneOptions tune_options(const TuneCall& call) {
  TuneOptions options{call.max_drop, call.min_sqnr, parse_objective(call.objective), {}, call.max_memory};
  for (const std::string& format : call.formats) options.precisions.push_back(parse_precision(format));
  return options;
}

void pin_layers(const std::vector<std::string>& names, Setup& setup) {
  const std::vector<Layer>& layers = setup.model->graph.layers;
  for (const std::string& name : names) {
    if (std::ranges::find(layers, name, &Layer::name) == layers.end()) {
      refuse(setup.model->name, " has no layer \"", name, "\" to pin; profile --no-fusion lists its layers");
    }
    setup.recipe.pinned.insert(name);
  }
}

Json point_json(const Setup& tuned, const FrontPoint& point) {
  Json json{{"cost", point.cost},
            {"precision", precision_summary(tuned.model->graph, point.recipe)},
            {"activation_bytes", point.activation_bytes},
            {"confirmed", point.confirmed}};
  json.update(divergence_json(point.divergence));
  json["estimated_drop"] = point.drop ? Json(*point.drop) : Json();
  return json;
}

Json tuning_json(const Setup& tuned, const Objective& objective, const TuneResult& result) {
  Json json = point_json(tuned, result.front[result.chosen]);
  json.update({{"objective", objective.name()},
               {"file_cost", result.file_cost},
               {"int8_cost", result.int8_cost},
               {"fitted_samples", result.fitted_samples},
               {"held_out_samples", result.held_out_samples}});
  for (const FrontPoint& point : result.front) json["front"].push_back(point_json(tuned, point));
  return json;
}

std::string tuning_text(const Setup& tuned, const Objective& objective, const TuneResult& result,
                        const std::string& out) {
  constexpr Table::Align kRight = Table::Align::Right;
  Table table({{""},
               {"Cost", kRight},
               {"Output SQNR", kRight},
               {"Estimated drop", kRight},
               {"Accuracy is"},
               {"Layers with weights"}});
  const FrontPoint& chosen = result.front[result.chosen];
  for (const FrontPoint& point : result.front) {
    table.add({&point == &chosen ? "→" : "", objective.text(point.cost), sqnr_text(point.divergence.sqnr_db()),
               point.drop ? fmt::format("{:.2f}", *point.drop) : "", point.confirmed ? "measured" : "predicted",
               precision_summary(tuned.model->graph, point.recipe)});
  }
  Table facts = setup_facts(tuned);
  facts.add(
      {"Cost", fmt::format("{} ({}); int8 {}, as the file has it {}", objective.text(chosen.cost), objective.name(),
                           objective.text(result.int8_cost), objective.text(result.file_cost))});
  facts.add({"Held out", fmt::format("{} on {} samples", divergence_text(chosen.divergence), result.held_out_samples)});
  facts.add({"Activations", bytes_text(chosen.activation_bytes) + " at the peak"});
  facts.add({"Saved as", out});
  return table.text() + '\n' + facts.text();
}

}  // namespace

Output tune_command(const Call& call, const Progress& progress) {
  const TuneOptions options = tune_options(call.tune);
  check_recipe_path(call.model, call.out);
  Setup setup = apply_choices(open_model(call.model, progress), call.model);
  pin_layers(call.tune.pins, setup);
  const SampleSet samples = gather_samples(*setup.model, call.model.calibration, progress);
  const TuneResult result = tune(setup, samples, options, call.model.engine, progress);

  setup.recipe = result.front[result.chosen].recipe;
  save_recipe(call.out, *setup.model, setup.recipe);
  if (!call.model.save_recipe.empty()) save_recipe(call.model.save_recipe, *setup.model, setup.recipe);
  std::vector<std::string> notes = setup.model->notes;
  if (samples.stand_in)
    notes.push_back("Tuned on " + samples.source + ". The budget holds for your data only with --calibration");
  return {call.json ? json_with_setup(setup, tuning_json(setup, options.objective, result))
                    : tuning_text(setup, options.objective, result, call.out),
          notes};
}

}  // namespace layerscope::cli
