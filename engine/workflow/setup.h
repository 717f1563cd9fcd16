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

/// Loads the model, applies the preprocessing, label, precision and recipe options, finds ranges where they are needed
/// and honours `save_recipe`. Ranges come from the first of: `options.calibration`, the recipe file, `sample_inputs`
/// (one tensor for each input of the model), calibrate_by_default().
Setup open_setup(const ModelOptions& options, const Progress& progress = ignore_progress,
                 const std::vector<Tensor>& sample_inputs = {});

}  // namespace layerscope
