#pragma once

#include "engine/workflow/setup.h"

namespace layerscope {

/// Predicts the noise that a layer adds to the output at any precision. Each layer's weights and inputs are measured
/// once, at few bits; every further bit quarters the noise.
class Sensitivity {
 public:
  /// Measures the layers that the recipe names. Its calibration has kept at least two samples.
  Sensitivity(const Setup& setup, int threads, const Progress& progress);

  double noise(int layer, const Precision& precision) const;

 private:
  /// Each is the noise at zero bits.
  struct LayerNoise {
    double weights = 0;
    double inputs = 0;
    double residual = 0;  ///< of an input that keeps 8 bits at least
  };

  std::vector<LayerNoise> layers_;
};

}  // namespace layerscope
