#pragma once

#include <span>

#include "engine/include/layerscope/layerscope.h"
#include "engine/plan/planner.h"

/// What takes libraries other than OpenMP. The folder `full` provides it, with load_picture(); `minimal` refuses.
namespace layerscope::library {

std::shared_ptr<const Model> open_named_model(const std::string& name, const Options& options);

/// Replaces the model too, if the recipe's ranges were measured with other preprocessing.
Recipe open_recipe(const std::filesystem::path& file, std::shared_ptr<const Model>& model);
void write_recipe(const std::filesystem::path& file, const Model& model, const Recipe& recipe);

/// An empty path takes the bundled samples.
std::shared_ptr<const Calibration> ranges_from(const std::filesystem::path& samples, const Model& model,
                                               Planner& planner);

/// The minimal build leaves weights rounded to nearest.
Recipe with_fitted_weights(const std::shared_ptr<const Model>& model, Recipe recipe, int threads);

void write_picture_input(Picture picture, const Model& model, std::span<float> input);

}  // namespace layerscope::library
