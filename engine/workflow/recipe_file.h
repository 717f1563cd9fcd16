#pragma once

#include <filesystem>
#include <optional>

#include "engine/graph/model.h"
#include "engine/quantize/recipe.h"

namespace layerscope {

struct RecipeFile {
  Recipe recipe;                               ///< a hand-written file has no ranges: see needs_calibration()
  std::optional<Preprocessing> preprocessing;  ///< what the ranges were measured with
};

/// Writes the choices and `model.preprocessing` as JSON, and the ranges and fitted weights as a safetensors file beside
/// it.
void save_recipe(const std::filesystem::path& path, const Model& model, const Recipe& recipe);

/// Refuses a recipe that was saved for another model or names a layer that this one lacks.
RecipeFile load_recipe(const std::filesystem::path& path, const Model& model);

/// Refuses names that no layer of the model has.
void check_layer_names(const std::set<std::string>& used, const Model& model);

}  // namespace layerscope
