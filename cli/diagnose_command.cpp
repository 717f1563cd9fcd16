#include <fmt/core.h>

#include <cmath>

#include "cli/commands.h"
#include "cli/divergence_summary.h"
#include "engine/report/text.h"
#include "engine/tune/diagnose.h"
#include "engine/workflow/ranges.h"

namespace layerscope::cli {
namespace {

const char* part_at_fault(const LayerDiagnosis& found) { return found.in_weights ? "weights" : "activations"; }

Json diagnosis_json(const Setup& setup, const Diagnosis& diagnosis) {
  const Graph& graph = setup.model->graph;
  Json layers = Json::array();
  for (const LayerDiagnosis& found : diagnosis.layers) {
    const Layer& layer = graph.layers[found.layer];
    layers.push_back({{"name", layer.name},
                      {"precision", to_string(precision_of(graph, setup.recipe, layer))},
                      {"sqnr_db", sqnr_json(found.sqnr_db)},
                      {"weights_sqnr_db", sqnr_json(found.weights_sqnr_db)},
                      {"activations_sqnr_db", sqnr_json(found.activations_sqnr_db)},
                      {"cause", to_string(found.explanation.cause)},
                      {"in", part_at_fault(found)},
                      {"channel", found.explanation.channel ? Json(*found.explanation.channel) : Json()},
                      {"detail", found.explanation.detail},
                      {"absorbed", found.absorbed},
                      {"model_fault", found.model_fault},
                      {"fix", found.fix ? Json(found.fix->description) : Json()}});
  }
  Json results = divergence_json(diagnosis.whole);
  results.update({{"samples", diagnosis.samples}, {"layers", std::move(layers)}});
  return results;
}

std::string diagnosis_text(const Setup& setup, const Diagnosis& diagnosis, size_t most) {
  constexpr Table::Align kRight = Table::Align::Right;
  Table table({{"Layer"},
               {"Alone", kRight},
               {"Weights", kRight},
               {"Activations", kRight},
               {"Cause"},
               {"Channel", kRight},
               {"Why"},
               {"Fix"}});
  // Absorbed faults do no harm here, so they must not crowd out what does.
  const bool shows_all = most >= diagnosis.layers.size();
  size_t shown = 0;
  size_t absorbed = 0;
  for (const LayerDiagnosis& found : diagnosis.layers) {
    if (shown == most || (found.absorbed && !found.model_fault && !shows_all && ++absorbed > (most + 2) / 3)) continue;
    ++shown;
    const Explanation& why = found.explanation;
    table.add({setup.model->graph.layers[found.layer].name, sqnr_text(found.sqnr_db), sqnr_text(found.weights_sqnr_db),
               sqnr_text(found.activations_sqnr_db), fmt::format("{} ({})", to_string(why.cause), part_at_fault(found)),
               why.channel ? std::to_string(*why.channel) : "", why.detail,
               found.absorbed ? "Absorbed here; Alone is what plain quantisation gets"
                              : (found.fix ? found.fix->description : "")});
  }
  Table facts = setup_facts(setup);
  facts.add({"All layers", fmt::format("{} on {} samples", divergence_text(diagnosis.whole), diagnosis.samples)});
  facts.add({"Figures", "SQNR of the network's output when only that is rounded"});
  if (const auto faults = std::ranges::count(diagnosis.layers, true, &LayerDiagnosis::model_fault); faults > 0) {
    facts.add({"Order", fmt::format("{} a fault of the model itself, listed first whatever it costs",
                                    faults == 1 ? "1 layer has" : fmt::format("{} layers have", faults))});
  }
  if (shown < diagnosis.layers.size())
    facts.add({"Shown", fmt::format("{} of {} layers; --top shows more", shown, diagnosis.layers.size())});
  return table.text() + '\n' + facts.text();
}

}  // namespace

Output diagnose_command(const Call& call, const Progress& progress) {
  ModelOptions options = call.model;
  if (!options.precision && options.recipe.empty()) options.precision = parse_precision("int8");
  const Setup setup = open_setup(options, progress);
  const SampleSet samples = samples_behind(*setup.model, setup.recipe, options.calibration, progress);
  const Diagnosis diagnosis = diagnose(setup, samples.samples, options.engine.threads, progress);
  return {call.json ? json_with_setup(setup, diagnosis_json(setup, diagnosis))
                    : diagnosis_text(setup, diagnosis, call.worst_layers),
          setup.model->notes};
}

}  // namespace layerscope::cli
