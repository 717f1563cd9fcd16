#pragma once

#include <span>
#include <utility>

#include "engine/plan/lowered_operation.h"
#include "engine/quantize/weight_rounding.h"

namespace layerscope {

struct ProductOperands {
  const op::Weights& weights;
  const std::vector<float>& bias;
  const Precision& precision;
  const Format& input;
  int64_t groups = 1;
  int summed_axis = 1;                 ///< of the input
  std::span<const float> input_means;  ///< along that axis; empty if unknown
  std::shared_ptr<const FittedWeights> fitted;
};

struct ProductEnding {
  const Activation& activation;
  const Format* residual;  ///< null without one
  const Format& output;
};

/// Whether weights and inputs both have codes, and the input's scales leave the sum exact.
bool is_integer_product(const ProductOperands& operands);

/// The codes of an integer product: the file's, the fitted ones, or else the nearest.
std::shared_ptr<const PackedWeights> integer_weights(const ProductOperands& operands);

/// A product whose result is in real units. `owner` keeps its arrays.
ls_product lower_product(const ProductOperands& operands, LoweredOperation& owner);

/// Where it can, this folds the output's scale into the product, so that requantising is one multiplication.
std::pair<ls_product, ls_epilogue> lower_with_epilogue(const ProductOperands& operands, const ProductEnding& ending,
                                                       LoweredOperation& owner);

}  // namespace layerscope
