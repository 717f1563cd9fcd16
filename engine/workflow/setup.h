#pragma once

#include <memory>
#include <vector>

#include "engine/graph/progress.h"
#include "engine/workflow/model_options.h"

namespace layerscope {

/// A model with the precisions chosen for it: all that a Planner needs.
struct Setup {
  std::shared_ptr<const Model> model;
  Recipe recipe;  ///< empty for "as the file has it"; holds ranges if its layers need them
};

/// The source of ranges that come from set_up()'s `sample_inputs`.
inline constexpr const char* kGivenInputs = "the given inputs";

/// Loads the model with its binding, lent preprocessing and labels.
std::shared_ptr<const Model> open_model(const ModelOptions& options, const Progress& progress = ignore_progress);

/// Refuses a place where no recipe can be saved, or only over a file of the model. Call it before long work.
void check_recipe_path(const ModelOptions& options, const std::filesystem::path& path);

/// Applies the preprocessing, precision and recipe options. Ranges are only those of a recipe file.
Setup apply_choices(std::shared_ptr<const Model> model, const ModelOptions& options);

/// Applies the choices, finds ranges where they are needed, fits weights to new samples and honours `save_recipe`.
/// Ranges come from the first of: `options.calibration`, the recipe file, `sample_inputs` (one tensor for each input of
/// the model), calibrate_by_default().
Setup set_up(std::shared_ptr<const Model> opened, const ModelOptions& options,
             const Progress& progress = ignore_progress, const std::vector<Tensor>& sample_inputs = {});

/// Both steps.
Setup open_setup(const ModelOptions& options, const Progress& progress = ignore_progress);

/// The model and its precisions alone, for work that computes no values. It measures no ranges, so it cannot be
/// planned.
Setup open_precisions(const ModelOptions& options, const Progress& progress = ignore_progress);

/// Whether every layer runs at the precision that its file gives it.
bool is_as_in_file(const Setup& setup);

}  // namespace layerscope
