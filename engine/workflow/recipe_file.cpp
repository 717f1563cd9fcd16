#include "engine/workflow/recipe_file.h"

#include <set>

#include "engine/describe/preprocessing_fields.h"
#include "engine/platform/files.h"
#include "engine/workflow/ranges_file.h"

namespace layerscope {
namespace {

using describe::Fields;
using describe::Json;

constexpr int kRecipeVersion = 1;
constexpr size_t kHashLettersInName = 12;
constexpr size_t kLayerNamesShown = 8;

Json save_ranges_beside(const std::filesystem::path& recipe, const Calibration& calibration) {
  const std::string hash = ranges_hash(calibration);
  const std::string file = concatenate(recipe.stem().string(), '.', hash.substr(0, kHashLettersInName), ".safetensors");
  write_ranges(recipe.parent_path() / file, calibration);
  return {{"file", file}, {"sha256", hash}, {"source", calibration.source}, {"samples", calibration.samples}};
}

std::shared_ptr<const Calibration> load_ranges_beside(const std::filesystem::path& recipe, const Fields& ranges) {
  ranges.allow_only("file sha256 source samples");
  const auto path = recipe.parent_path() / std::filesystem::path(ranges.text("file")).filename();
  std::error_code unreadable;
  if (!std::filesystem::exists(path, unreadable)) {
    refuse("its ranges are in ", path.string(), ", which is missing. Copy that file too, or delete the key \"ranges\"");
  }
  Calibration calibration = read_ranges(path);
  if (ranges_hash(calibration) != ranges.text("sha256")) {
    refuse("its ranges in ", path.string(), " are damaged or belong to another recipe: the hash differs");
  }
  calibration.source = ranges.text("source", path.filename().string());
  calibration.samples = ranges.integer("samples", 0);
  return std::make_shared<const Calibration>(std::move(calibration));
}

void check_same_model(const Fields& saved, const Model& model) {
  saved.allow_only("name weights_sha256");
  if (saved.has("weights_sha256") && saved.text("weights_sha256") != weights_hash(model.graph)) {
    refuse("it was saved for another model, ", saved.text("name", "unnamed"), ", whose weights differ from those of ",
           model.name, ". To reuse its precisions, delete the keys \"model\" and \"ranges\"");
  }
}

void check_layer_names(const Json& layers, const Model& model) {
  std::vector<std::string> names;
  names.reserve(model.graph.layers.size());
  for (const Layer& layer : model.graph.layers) names.push_back(layer.name);
  const std::set<std::string> known(names.begin(), names.end());
  std::vector<std::string> unknown;
  for (const auto& [name, precision] : layers.items()) {
    if (!known.contains(name)) unknown.push_back(name);
  }
  if (unknown.empty()) return;
  refuse(model.name, " has no layer ", describe::listed(unknown, kLayerNamesShown), "; its layers are ",
         describe::listed(names, kLayerNamesShown));
}

Recipe read_precisions(const Fields& top, const Model& model) {
  Recipe recipe = top.has("precision") ? uniform_recipe(model.graph, parse_precision(top.text("precision"))) : Recipe{};
  check_layer_names(top.object("layers"), model);
  for (const auto& [name, value] : top.object("layers").items()) {
    const std::string text = describe::as_text(value, name);
    try {
      recipe.layers[name] = parse_precision(text);
    } catch (const Error& error) {
      refuse("layer \"", name, "\": ", error.what());
    }
  }
  return recipe;
}

RecipeFile read_recipe(const Fields& top, const std::filesystem::path& path, const Model& model) {
  if (const int64_t version = top.positive("version", kRecipeVersion); version > kRecipeVersion) {
    refuse("it has version ", version, ", and this Layerscope reads recipes up to version ", kRecipeVersion);
  }
  top.allow_only("version model precision layers preprocessing ranges");
  check_same_model(Fields(top.object("model")), model);

  RecipeFile file{read_precisions(top, model), {}};
  if (top.has("preprocessing")) file.preprocessing = describe::read_preprocessing(Fields(top.object("preprocessing")));
  if (top.has("ranges")) file.recipe.calibration = load_ranges_beside(path, Fields(top.object("ranges")));
  return file;
}

}  // namespace

void save_recipe(const std::filesystem::path& path, const Model& model, const Recipe& recipe) {
  Json layers = Json::object();
  for (const Layer& layer : model.graph.layers) {
    const auto chosen = recipe.layers.find(layer.name);
    if (chosen != recipe.layers.end()) layers[layer.name] = to_string(chosen->second);
  }
  Json document{{"version", kRecipeVersion},
                {"model", {{"name", model.name}, {"weights_sha256", weights_hash(model.graph)}}},
                {"layers", std::move(layers)},
                {"preprocessing", describe::preprocessing_json(model.preprocessing)}};
  if (recipe.calibration) document["ranges"] = save_ranges_beside(path, *recipe.calibration);
  write_file(path, document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

RecipeFile load_recipe(const std::filesystem::path& path, const Model& model) {
  const Json document = describe::read_json(path);
  try {
    return read_recipe(Fields(document), path, model);
  } catch (const Error& error) {
    refuse("Recipe ", path.string(), ": ", error.what());
  }
}

}  // namespace layerscope
