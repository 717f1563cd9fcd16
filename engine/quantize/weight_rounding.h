#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/graph/operations.h"
#include "engine/quantize/precision.h"

namespace layerscope {

/// With fewer inputs than this, a corrected bias would just replay their outputs.
inline constexpr int64_t kFewestInputsToCorrect = 16;

/// Integer weights, packed: weight × the input's channel scale = (code − zero) × scale of its row.
struct PackedWeights {
  int bits = 0;  ///< 1 is a sign
  /// One stream of two's-complement codes, lowest bit first, and a few bytes that let readers load whole words.
  std::vector<uint8_t> codes;
  std::vector<float> scales;
  std::vector<int32_t> zeros;  ///< empty where all are 0
  /// For each row, how much rounding lowers the output on average. Adding it to the bias undoes that.
  std::vector<float> mean_errors;

  bool operator==(const PackedWeights&) const = default;
};

/// The numbers that a layer's weights are rounded to, but for the scale of each row.
struct WeightGrid {
  int bits = 8;
  std::optional<int> fraction_bits;  ///< gives every row one power-of-two scale
  bool winograd = false;             ///< see winograd_limit.h
  std::vector<float> input_scales;   ///< empty, or for each input channel: they are folded into the weights

  bool operator==(const WeightGrid&) const = default;
};

/// Weights that were rounded with regard to the layer's inputs. They stand for as long as the layer keeps their grid.
struct FittedWeights {
  WeightGrid grid;
  PackedWeights packed;

  bool operator==(const FittedWeights&) const = default;
};

/// The grid for integer weights that multiply an input in this format. A depthwise row reads one channel, whose scale
/// goes into its multiplier, so nothing is folded into it.
WeightGrid grid_of(const Tensor& weights, const Precision& precision, const Format& input);

/// Whether a quantised file's own codes already meet the precision, so that they are used as they are.
bool keeps_given_codes(const op::Weights& weights, const Precision& precision);

/// Rounds to nearest, with a symmetric range for each output channel. Up to 16 bits. `input_means` is empty, or has an
/// entry for each input channel.
PackedWeights round_weights(const Tensor& weights, int64_t groups, const WeightGrid& grid,
                            std::span<const float> input_means = {});

/// Recovers the codes that a quantised file holds.
PackedWeights pack_given_weights(const op::Weights& weights);

/// The weights on a grid of any width that folds no scales, as real numbers, for layers that compute in floats.
std::vector<float> snap_weights(const Tensor& weights, const WeightGrid& grid);

/// The fraction bits with which one power-of-two scale suits all the weights.
int weight_fraction_bits_for(const Tensor& weights, int bits);

/// The scale with which rounding to nearest suits a row, into which the input's scales are folded.
float row_scale(std::span<const float> row, const WeightGrid& grid);

/// Room for the codes of these weights. Fill it with append_row().
PackedWeights empty_packing(const Tensor& weights, int bits);
void append_row(std::span<const int32_t> codes, float scale, float mean_error, PackedWeights& packed);

/// Repeats each input channel's entry for its taps, so that these and the rows of one group after another line up.
std::vector<float> for_each_column(const Tensor& weights, int64_t groups, std::span<const float> per_channel,
                                   float absent);

struct RowSummary {
  float largest = 0;
  float mean_magnitude = 0;
  float root_mean_square = 0;
};

RowSummary summarise_row(std::span<const float> row);

}  // namespace layerscope
