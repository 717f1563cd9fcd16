#pragma once

#include "engine/tune/judge.h"
#include "engine/workflow/setup.h"

namespace layerscope {

struct ComparedLayer {
  Precision precision;
  int64_t weight_bytes = 0;
  double milliseconds = 0;  ///< the least of several runs, unfused, with the conversions before it
  double sqnr_db = 0;       ///< of its output against the file's precision, so with the errors of earlier layers
};

struct ComparedRecipe {
  std::vector<ComparedLayer> layers;  ///< one for each layer of the model
  int64_t weight_bytes = 0;
  int64_t activation_bytes = 0;
  double milliseconds = 0;  ///< the least of several runs, fused
  Divergence divergence;
};

/// Measures recipes of one model on the same samples, and times them in turns.
std::vector<ComparedRecipe> compare(const std::shared_ptr<const Model>& model, const std::vector<Recipe>& recipes,
                                    const Samples& samples, const EngineOptions& engine,
                                    const Progress& progress = ignore_progress);

}  // namespace layerscope
