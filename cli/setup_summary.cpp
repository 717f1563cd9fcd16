#include "cli/setup_summary.h"

#include <fmt/ranges.h>

#include "engine/describe/preprocessing_fields.h"
#include "engine/report/json_text.h"
#include "engine/report/precision_summary.h"

namespace layerscope::cli {

Table setup_facts(const Setup& setup) {
  Table facts = fact_table();
  facts.add({"Model", setup.model->name});
  facts.add({"Precision", precision_summary(setup.model->graph, setup.recipe)});
  if (setup.recipe.calibration) facts.add({"Ranges from", setup.recipe.calibration->source});
  return facts;
}

Table picture_facts(const Setup& setup) {
  const Preprocessing& steps = setup.model->preprocessing;
  const Json names = describe::preprocessing_json(steps);
  const auto name = [&](const char* key) { return names.at(key).get<std::string>(); };
  const char* fit = steps.fit == Preprocessing::Fit::Squash ? "squash" : "crop";
  Table facts = setup_facts(setup);
  facts.add(
      {"Preprocessing", fmt::format("{} the middle {:g}%, {}, {}, ({} / {} − {}) / {}", fit, 100 * steps.crop_fraction,
                                    name("filter"), name("channel_order"), steps.invert ? "(255 − pixel)" : "pixel",
                                    steps.pixel_divisor, steps.mean, steps.deviation)});
  return facts;
}

std::string json_with_setup(const Setup& setup, const Json& results) {
  Json object{{"version", 1},
              {"model", setup.model->name},
              {"precision", precision_summary(setup.model->graph, setup.recipe)},
              {"calibration", setup.recipe.calibration ? Json(setup.recipe.calibration->source) : Json()},
              {"notes", setup.model->notes}};
  object.update(results);
  return json_text(std::move(object)) + '\n';
}

}  // namespace layerscope::cli
