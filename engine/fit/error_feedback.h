#pragma once

#include <optional>

#include "engine/fit/patches.h"
#include "engine/quantize/weight_rounding.h"

namespace layerscope {

/// A convolution or dense layer. It points into the model.
struct Product {
  const Tensor* weights = nullptr;
  std::span<const float> bias;
  int64_t groups = 1;
  Activation activation;
};

/// How many patches fit_weights() can make good use of.
int64_t patches_wanted(const Tensor& weights, int64_t groups, int bits);

/// Rounds one column of weights after another, and lets the later ones make up for the error as far as the inputs'
/// correlation allows (GPTQ). The aim is the output that the real weights give on `exact`, so the result also takes
/// back some of the error that `rounded` has gathered in earlier layers; without `exact` there is none. The result is
/// the same for any number of threads. There is none if the patches are few or not finite.
std::optional<PackedWeights> fit_weights(const Product& product, const WeightGrid& grid, Patches rounded,
                                         std::optional<Patches> exact, int threads);

}  // namespace layerscope
