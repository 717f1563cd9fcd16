#pragma once

#include <memory>

#include "engine/graph/model.h"
#include "engine/graph/progress.h"
#include "engine/quantize/recipe.h"

namespace layerscope {

struct FitOptions {
  int threads = 0;  ///< 0 takes every core
  /// Fits every layer to its fp32 inputs, so that its weights serve whatever the other layers do. Otherwise a layer is
  /// fitted to the inputs that the recipe gives it, and makes up for errors of the layers before it.
  bool each_layer_alone = false;
};

/// Whether the recipe wants fitted weights for some layer and has the samples for them. It may have them already.
bool asks_for_fitting(const Recipe& recipe);

/// The recipe with weights of up to 8 bits (6 on stand-in samples) fitted to the samples that its calibration kept.
/// Those before the first layer that lacks suitable ones stay as they are.
Recipe fit_recipe(const std::shared_ptr<const Model>& model, Recipe recipe, const FitOptions& options = {},
                  const Progress& progress = ignore_progress);

/// The recipe without the fitted weights that no longer suit their layers.
Recipe without_stale_weights(const Graph& graph, Recipe recipe);

}  // namespace layerscope
