#pragma once

#include "engine/tune/causes.h"
#include "engine/tune/fix.h"
#include "engine/tune/judge.h"
#include "engine/workflow/setup.h"

namespace layerscope {

/// What one layer costs alone. Each figure is the SQNR of the network's output when nothing else is rounded, and is
/// infinite where nothing is lost.
struct LayerDiagnosis {
  int layer = 0;
  double sqnr_db = 0;  ///< weights and activations together; for an absorbed fault, what that would cost
  double weights_sqnr_db = 0;
  double activations_sqnr_db = 0;  ///< of what it writes, and of inputs that are converted for it
  bool in_weights = false;         ///< where the cause lies
  /// The model has a fault that ruins plain quantisation (one scale from minimum to maximum, 32-bit biases), though
  /// this recipe gets around it. Other runtimes may not.
  bool absorbed = false;
  bool model_fault = false;  ///< find_faults() names the layer, so it is ranked ahead of those that only cost more
  Explanation explanation;
  std::optional<Fix> fix;
};

struct Diagnosis {
  std::vector<LayerDiagnosis> layers;  ///< those that round something: faults of the model, then worst first
  Divergence whole;                    ///< of the recipe as it is
  size_t samples = 0;
};

/// Measures on a few of the samples. Refuses a recipe that rounds nothing.
Diagnosis diagnose(const Setup& setup, const Samples& samples, int threads, const Progress& progress = ignore_progress);

}  // namespace layerscope
