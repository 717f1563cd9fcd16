#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/graph/operations.h"
#include "engine/quantize/precision.h"

namespace layerscope {

/// Integer weights, packed: weight × the input's channel scale = (code − zero) × scale of its row.
struct PackedWeights {
  int bits = 0;  ///< 1 is a sign
  /// One stream of two's-complement codes, lowest bit first, and a few bytes that let readers load whole words.
  std::vector<uint8_t> codes;
  std::vector<float> scales;
  std::vector<int32_t> zeros;  ///< empty where all are 0
  /// For each row, how much rounding lowers the output on average. Adding it to the bias undoes that.
  std::vector<float> mean_errors;
};

struct RoundingRequest {
  int bits = 8;
  std::optional<int> fraction_bits;  ///< gives every row one power-of-two scale
  int64_t groups = 1;
  std::span<const float> input_scales;  ///< empty, or for each input channel
  std::span<const float> input_means;   ///< likewise
};

/// Rounds to nearest, with a symmetric range for each output channel. Up to 16 bits.
PackedWeights round_weights(const Tensor& weights, const RoundingRequest& request);

/// Recovers the codes that a quantised file holds.
PackedWeights pack_given_weights(const op::Weights& weights);

/// The weights on the grid of an integer type of any width, as real numbers, for layers that compute in floats.
std::vector<float> snap_weights(const Tensor& weights, const RoundingRequest& request);

/// The fraction bits with which one power-of-two scale suits all the weights.
int weight_fraction_bits_for(const Tensor& weights, int bits);

}  // namespace layerscope
