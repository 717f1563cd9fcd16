#include "engine/workflow/recipe_file.h"

#include <array>
#include <cmath>
#include <set>

#include "engine/describe/preprocessing_fields.h"
#include "engine/fit/fit_recipe.h"
#include "engine/platform/files.h"
#include "engine/workflow/recipe_arrays.h"

namespace layerscope {
namespace {

using describe::Fields;
using describe::Json;

/// Version 2 added "kernels". A recipe without them is written as version 1, which every release opens.
constexpr int kRecipeVersion = 2;
constexpr size_t kHashLettersInName = 12;
constexpr size_t kLayerNamesShown = 8;

constexpr std::array kRangeMethodNames{"least-error", "min-max", "percentile"};
constexpr std::array kRoundingNames{"fitted", "nearest"};

Json save_arrays_beside(const std::filesystem::path& path, const Recipe& recipe) {
  const NamedTensors arrays = arrays_of(recipe);
  const std::string hash = arrays_hash(arrays);
  const std::string file = concatenate(path.stem().string(), '.', hash.substr(0, kHashLettersInName), ".safetensors");
  write_arrays(path.parent_path() / file, arrays);
  const Calibration& calibration = *recipe.calibration;
  return {{"file", file},
          {"sha256", hash},
          {"source", calibration.source},
          {"samples", calibration.samples},
          {"stand_in", calibration.stand_in}};
}

void load_arrays_beside(const std::filesystem::path& recipe_path, const Fields& ranges, const Graph& graph,
                        Recipe& recipe) {
  ranges.allow_only("file sha256 source samples stand_in");
  const auto path = recipe_path.parent_path() / std::filesystem::path(ranges.text("file")).filename();
  std::error_code unreadable;
  if (!std::filesystem::exists(path, unreadable)) {
    refuse("its ranges are in ", path.string(), ", which is missing. Copy that file too, or delete the key \"ranges\"");
  }
  const NamedTensors arrays = read_arrays(path);
  if (arrays_hash(arrays) != ranges.text("sha256")) {
    refuse("its ranges in ", path.string(), " are damaged or belong to another recipe: the hash differs");
  }
  Calibration calibration{
      ranges.text("source", path.filename().string()), ranges.integer("samples", 0), {}, ranges.flag("stand_in")};
  restore_arrays(arrays, graph, calibration, recipe);
  recipe.calibration = std::make_shared<const Calibration>(std::move(calibration));
}

void check_same_model(const Fields& saved, const Model& model) {
  saved.allow_only("name weights_sha256");
  if (saved.has("weights_sha256") && saved.text("weights_sha256") != weights_hash(model.graph)) {
    refuse("it was saved for another model, ", saved.text("name", "unnamed"), ", whose weights differ from those of ",
           model.name, ". To reuse its precisions, delete the keys \"model\" and \"ranges\"");
  }
}

template <typename Parse, typename Choice>
void read_by_layer(const Json& object, Parse parse, std::map<std::string, Choice>& choices) {
  for (const auto& [name, value] : object.items()) {
    const std::string text = describe::as_text(value, name);
    try {
      choices[name] = parse(text);
    } catch (const Error& error) {
      refuse("layer \"", name, "\": ", error.what());
    }
  }
}

Recipe read_precisions(const Fields& top, const Model& model) {
  Recipe recipe = top.has("precision") ? uniform_recipe(model.graph, parse_precision(top.text("precision"))) : Recipe{};
  std::set<std::string> used;
  for (const Json& name : top.list("pinned")) used.insert(describe::as_text(name, "pinned"));
  recipe.pinned = used;
  for (const auto& [name, value] : top.object("layers").items()) used.insert(name);
  for (const auto& [name, value] : top.object("kernels").items()) used.insert(name);
  check_layer_names(used, model);
  read_by_layer(top.object("layers"), parse_precision, recipe.layers);
  read_by_layer(top.object("kernels"), parse_kernel_pin, recipe.kernels);
  return recipe;
}

std::map<std::string, ValueRange> read_set_ranges(const Json& object, const Graph& graph) {
  const std::vector<std::string> keys = tensor_keys(graph);
  std::map<std::string, ValueRange> ranges;
  for (const auto& [key, value] : object.items()) {
    if (key.empty() || std::ranges::count(keys, key) == 0) {
      refuse("\"set_ranges\" names no tensor with \"", key, "\"; write 0:LAYER for a layer's output or input:NAME");
    }
    const std::vector<float> ends = Fields(object).numbers(key);
    if (ends.size() != 2 || ends[0] > 0 || ends[1] < 0 || !std::isnormal(ends[1] - ends[0])) {
      refuse("the range of \"", key, "\" must be [low, high], with zero between them");
    }
    ranges[key] = {ends[0], ends[1]};
  }
  return ranges;
}

RecipeFile read_recipe(const Fields& top, const std::filesystem::path& path, const Model& model) {
  if (const int64_t version = top.positive("version", kRecipeVersion); version > kRecipeVersion) {
    refuse("it has version ", version, ", and this Layerscope reads recipes up to version ", kRecipeVersion);
  }
  top.allow_only("version model precision layers pinned kernels rounding range_method set_ranges preprocessing ranges");
  check_same_model(Fields(top.object("model")), model);

  RecipeFile file{read_precisions(top, model), {}};
  Recipe& recipe = file.recipe;
  recipe.rounding =
      top.choice<Rounding>("rounding", {{kRoundingNames[0], Rounding::Fitted}, {kRoundingNames[1], Rounding::Nearest}});
  recipe.range_method = top.choice<RangeMethod>("range_method", {{kRangeMethodNames[0], RangeMethod::LeastError},
                                                                 {kRangeMethodNames[1], RangeMethod::MinMax},
                                                                 {kRangeMethodNames[2], RangeMethod::Percentile}});
  recipe.ranges = read_set_ranges(top.object("set_ranges"), model.graph);
  if (top.has("preprocessing")) file.preprocessing = describe::read_preprocessing(Fields(top.object("preprocessing")));
  if (top.has("ranges")) load_arrays_beside(path, Fields(top.object("ranges")), model.graph, recipe);
  return file;
}

}  // namespace

void check_layer_names(const std::set<std::string>& used, const Model& model) {
  std::vector<std::string> names;
  names.reserve(model.graph.layers.size());
  for (const Layer& layer : model.graph.layers) names.push_back(layer.name);
  const std::set<std::string> known(names.begin(), names.end());
  std::vector<std::string> unknown;
  for (const std::string& name : used) {
    if (!known.contains(name)) unknown.push_back(name);
  }
  if (unknown.empty()) return;
  refuse(model.name, " has no layer ", describe::listed(unknown, kLayerNamesShown), "; its layers are ",
         describe::listed(names, kLayerNamesShown));
}

void save_recipe(const std::filesystem::path& path, const Model& model, const Recipe& recipe) {
  Json layers = Json::object();
  for (const Layer& layer : model.graph.layers) {
    const auto chosen = recipe.layers.find(layer.name);
    if (chosen != recipe.layers.end()) layers[layer.name] = to_string(chosen->second);
  }
  Json document{{"version", recipe.kernels.empty() ? 1 : kRecipeVersion},
                {"model", {{"name", model.name}, {"weights_sha256", weights_hash(model.graph)}}},
                {"layers", std::move(layers)},
                {"rounding", kRoundingNames[static_cast<size_t>(recipe.rounding)]},
                {"range_method", kRangeMethodNames[static_cast<size_t>(recipe.range_method)]},
                {"preprocessing", describe::preprocessing_json(model.preprocessing)}};
  if (!recipe.pinned.empty()) document["pinned"] = recipe.pinned;
  for (const auto& [name, pin] : recipe.kernels) document["kernels"][name] = to_string(pin);
  for (const auto& [key, range] : recipe.ranges) document["set_ranges"][key] = {range.low, range.high};
  if (recipe.calibration) document["ranges"] = save_arrays_beside(path, without_stale_weights(model.graph, recipe));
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
