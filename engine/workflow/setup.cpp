#include "engine/workflow/setup.h"

#include <algorithm>

#include "engine/fit/fit_recipe.h"
#include "engine/load/load_model.h"
#include "engine/platform/output_path.h"
#include "engine/runtime/device.h"
#include "engine/vision/preprocess.h"
#include "engine/workflow/ranges.h"
#include "engine/workflow/recipe_file.h"

namespace layerscope {
namespace {

Preprocessing edited(const Preprocessing& base, const PreprocessingEdits& edits) {
  return {.fit = edits.fit.value_or(base.fit),
          .crop_fraction = edits.crop_fraction.value_or(base.crop_fraction),
          .filter = edits.filter.value_or(base.filter),
          .channel_order = edits.channel_order.value_or(base.channel_order),
          .invert = edits.invert.value_or(base.invert),
          .pixel_divisor = edits.pixel_divisor.value_or(base.pixel_divisor),
          .mean = edits.mean.value_or(base.mean),
          .deviation = edits.deviation.value_or(base.deviation)};
}

std::shared_ptr<const Model> with_preprocessing(const Model& model, const Preprocessing& preprocessing) {
  validate(preprocessing);
  auto changed = std::make_shared<Model>(model);
  if (preprocessing != model.preprocessing) replace_preprocessing(*changed, preprocessing);
  return changed;
}

std::shared_ptr<const Calibration> find_ranges(const std::shared_ptr<const Model>& model, const ModelOptions& options,
                                               const Progress& progress, const std::vector<Tensor>& sample_inputs) {
  // Float sums differ in their last bits between plugins and instruction sets. Measuring ranges with the default ones
  // keeps integer results the same whichever the user picks.
  Planner planner(model, {.threads = options.engine.threads});
  if (!options.calibration.empty()) return calibrate_on_path(*model, planner, options.calibration, progress);
  if (!sample_inputs.empty()) return calibrate_on_tensors(*model, planner, sample_inputs, kGivenInputs);
  return calibrate_by_default(*model, planner, progress);
}

RecipeFile chosen_recipe(const Model& model, const ModelOptions& options) {
  RecipeFile file = options.recipe.empty() ? RecipeFile{} : load_recipe(options.recipe, model);
  if (options.precision) file.recipe.layers.merge(uniform_recipe(model.graph, *options.precision).layers);
  for (const auto& [name, pin] : options.kernels) {
    check_layer_names({name}, model);
    file.recipe.kernels[name] = pin;
  }
  return file;
}

}  // namespace

std::shared_ptr<const Model> open_model(const ModelOptions& options, const Progress& progress) {
  return load_model(options.model, {options.binding, options.preprocess_like, options.labels}, progress);
}

void check_recipe_path(const ModelOptions& options, const std::filesystem::path& path) {
  std::error_code missing;
  if (std::filesystem::is_directory(path, missing)) refuse("Cannot write ", path.string(), ": it is a folder");
  require_folder_of(path);
  refuse_to_replace(path, {options.model, options.labels, options.preprocess_like});
}

Setup apply_choices(std::shared_ptr<const Model> model, const ModelOptions& options) {
  const Planner refuses_unknown_plugins_early(model, options.engine);
  // A recipe may come from another machine, but what is typed here is meant for this one.
  for (const auto& [layer, pin] : options.kernels) find_plugin(pin.plugin);
  check_recipe_path(options, options.save_recipe);

  RecipeFile file = chosen_recipe(*model, options);
  Recipe& recipe = file.recipe;
  recipe.range_method = options.range_method.value_or(recipe.range_method);
  recipe.rounding = options.rounding.value_or(recipe.rounding);

  const bool from_recipe = file.preprocessing && (options.preprocess_like.empty() || options.resumes_work);
  if (from_recipe || options.preprocessing != PreprocessingEdits{}) {
    const Preprocessing& base = from_recipe ? *file.preprocessing : model->preprocessing;
    model = with_preprocessing(*model, edited(base, options.preprocessing));
  }

  const bool needs_ranges = needs_calibration(model->graph, recipe);
  if (recipe.calibration && file.preprocessing && file.preprocessing != model->preprocessing) {
    if (needs_ranges && options.calibration.empty()) {
      refuse("The ranges of ", options.recipe.string(), " were measured with other preprocessing. Leave out the ",
             "preprocessing options, or measure new ranges with --calibration");
    }
    recipe.calibration.reset();
  }
  return {std::move(model), std::move(recipe)};
}

Setup set_up(std::shared_ptr<const Model> opened, const ModelOptions& options, const Progress& progress,
             const std::vector<Tensor>& sample_inputs) {
  auto [model, recipe] = apply_choices(std::move(opened), options);
  if (!options.calibration.empty() || (needs_calibration(model->graph, recipe) && !recipe.calibration)) {
    recipe.calibration = find_ranges(model, options, progress, sample_inputs);
  }
  if (!recipe.calibration || !recipe.calibration->kept.empty() || recipe.rounding == Rounding::Nearest)
    recipe.fitted.clear();
  if (!options.defer_fitting) recipe = fit_recipe(model, std::move(recipe), {options.engine.threads}, progress);

  if (!options.save_recipe.empty()) save_recipe(options.save_recipe, *model, recipe);
  return {std::move(model), std::move(recipe)};
}

Setup open_setup(const ModelOptions& options, const Progress& progress) {
  return set_up(open_model(options, progress), options, progress);
}

Setup open_precisions(const ModelOptions& options, const Progress& progress) {
  const std::shared_ptr<const Model> model = open_model(options, progress);
  return {model, chosen_recipe(*model, options).recipe};
}

bool is_as_in_file(const Setup& setup) {
  const Graph& graph = setup.model->graph;
  return std::ranges::all_of(graph.layers, [&](const Layer& layer) {
    return precision_of(graph, setup.recipe, layer) == precision_of(graph, {}, layer);
  });
}

}  // namespace layerscope
