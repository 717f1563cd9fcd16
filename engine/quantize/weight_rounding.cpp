#include "engine/quantize/weight_rounding.h"

#include <array>
#include <cstring>
#include <numeric>

#include "engine/quantize/fixed_point.h"
#include "engine/quantize/winograd_limit.h"

namespace layerscope {
namespace {

constexpr size_t kWordSlack = 8;
/// Rows that are all but zero get a scale that keeps their multipliers normal numbers.
constexpr float kSmallestWeightScale = 1e-24F;
/// Rounding adds to a transformed weight, though seldom more than this.
constexpr float kTransformedSlack = 2;

/// The magnitude that the largest code stands for. With few codes it pays to clip the rare large weights.
float weight_range(const RowSummary& summary, int bits) {
  constexpr std::array<float, 7> kRangeInDeviations{0, 0, 1.3F, 2.5F, 3.8F, 5.5F, 8};
  if (bits == 1) return summary.mean_magnitude;
  if (bits >= std::ssize(kRangeInDeviations)) return summary.largest;
  return std::min(summary.largest, kRangeInDeviations[bits] * summary.root_mean_square);
}

void round_row(std::span<const float> row, float scale, int bits, std::span<int32_t> codes) {
  if (bits == 1) {
    for (size_t index = 0; index < row.size(); ++index) codes[index] = row[index] >= 0 ? 1 : -1;
    return;
  }
  const auto limit = static_cast<float>(largest_code(bits));
  const float reciprocal = 1 / scale;
  for (size_t index = 0; index < row.size(); ++index) {
    codes[index] = static_cast<int32_t>(round_small(std::min(limit, std::max(-limit, row[index] * reciprocal))));
  }
}

void append_codes(std::span<const int32_t> codes, int64_t first, PackedWeights& packed) {
  const int bits = packed.bits;
  uint8_t* out = packed.codes.data() + first * bits / 8;
  if (bits == 8) {
    std::ranges::transform(codes, out, [](int32_t code) { return static_cast<uint8_t>(code); });
    return;
  }
  auto filled = static_cast<int>(first * bits % 8);
  uint64_t pending = *out;
  for (const int32_t code : codes) {
    pending |= static_cast<uint64_t>(bits == 1 ? code > 0 : code & ((1 << bits) - 1)) << filled;
    filled += bits;
    if (filled < 32) continue;
    std::memcpy(out, &pending, 4);
    out += 4;
    pending >>= 32;
    filled -= 32;
  }
  std::memcpy(out, &pending, 4);
}

}  // namespace

RowSummary summarise_row(std::span<const float> row) {
  // A fixed number of partial sums vectorises, and gives the same bits on every processor.
  constexpr size_t kLanes = 8;
  std::array<float, kLanes> largest{};
  std::array<float, kLanes> magnitudes{};
  std::array<float, kLanes> squares{};
  const auto add = [&](size_t lane, float magnitude) {
    largest[lane] = magnitude > largest[lane] ? magnitude : largest[lane];
    magnitudes[lane] += magnitude;
    squares[lane] += magnitude * magnitude;
  };
  size_t start = 0;
  for (; start + kLanes <= row.size(); start += kLanes) {
#pragma omp simd
    for (size_t lane = 0; lane < kLanes; ++lane) add(lane, std::abs(row[start + lane]));
  }
  for (const float weight : row.subspan(start)) add(0, std::abs(weight));
  const auto mean = [&](const auto& sums) {
    return std::accumulate(sums.begin(), sums.end(), 0.0F) / static_cast<float>(row.size());
  };
  return {std::ranges::max(largest), mean(magnitudes), std::sqrt(mean(squares))};
}

float row_scale(std::span<const float> row, const WeightGrid& grid) {
  if (grid.fraction_bits) return scale_of_fraction_bits(*grid.fraction_bits);
  const auto scale = static_cast<float>(weight_range(summarise_row(row), grid.bits) / largest_code(grid.bits));
  const float transformed =
      grid.winograd ? largest_transformed(row) / (kLargestTransformedCode - kTransformedSlack) : 0;
  return std::max({scale, transformed, kSmallestWeightScale});
}

PackedWeights empty_packing(const Tensor& weights, int bits) {
  return {bits, std::vector<uint8_t>((weights.values.size() * bits + 7) / 8 + kWordSlack)};
}

void append_row(std::span<const int32_t> codes, float scale, float mean_error, PackedWeights& packed) {
  append_codes(codes, std::ssize(packed.scales) * std::ssize(codes), packed);
  packed.scales.push_back(scale);
  packed.mean_errors.push_back(mean_error);
}

std::vector<float> for_each_column(const Tensor& weights, int64_t groups, std::span<const float> per_channel,
                                   float absent) {
  const int64_t taps = std::ssize(weights.values) / weights.shape[0] / weights.shape[1];
  std::vector<float> columns(weights.shape[1] * groups * taps, absent);
  for (size_t channel = 0; channel < per_channel.size(); ++channel) {
    std::fill_n(&columns[channel * taps], taps, per_channel[channel]);
  }
  return columns;
}

WeightGrid grid_of(const Tensor& weights, const Precision& precision, const Format& input) {
  WeightGrid grid{precision.weights.bits, precision.weight_fraction_bits, precision.winograd};
  if (precision.power_of_two && !grid.fraction_bits) grid.fraction_bits = weight_fraction_bits_for(weights, grid.bits);
  if (input.per_channel() && weights.shape[1] > 1) grid.input_scales = input.scales;
  return grid;
}

bool keeps_given_codes(const op::Weights& weights, const Precision& precision) {
  return already_within(weights.given_format, precision.weights) && !precision.power_of_two && !precision.winograd;
}

PackedWeights round_weights(const Tensor& weights, int64_t groups, const WeightGrid& grid,
                            std::span<const float> input_means) {
  const int64_t rows = weights.shape[0];
  const int64_t columns = std::ssize(weights.values) / rows;
  const std::vector<float> input_scales = for_each_column(weights, groups, grid.input_scales, 1);
  std::vector<float> mean_codes = for_each_column(weights, groups, input_means, 0);
  for (size_t index = 0; index < mean_codes.size(); ++index) mean_codes[index] /= input_scales[index];

  PackedWeights packed = empty_packing(weights, grid.bits);
  std::vector<float> folded(columns);
  std::vector<int32_t> codes(columns);
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t group_start = row / (rows / groups) * columns;
    for (int64_t index = 0; index < columns; ++index) {
      folded[index] = weights.values[row * columns + index] * input_scales[group_start + index];
    }
    const float scale = row_scale(folded, grid);
    round_row(folded, scale, grid.bits, codes);
    if (grid.winograd) limit_transformed(codes);

    float mean_error = 0;
#pragma omp simd simdlen(4) reduction(+ : mean_error)
    for (int64_t index = 0; index < columns; ++index) {
      mean_error += (folded[index] - static_cast<float>(codes[index]) * scale) * mean_codes[group_start + index];
    }
    append_row(codes, scale, mean_error, packed);
  }
  return packed;
}

PackedWeights pack_given_weights(const op::Weights& weights) {
  const Format& format = weights.given_format;
  const Tensor& tensor = *weights.tensor;
  const int64_t rows = tensor.shape[0];
  const int64_t columns = std::ssize(tensor.values) / rows;
  const bool sign = format.encoding == Encoding::Sign;
  const int bits = sign ? 1 : std::max(format.bits, 2);
  // Unsigned codes move down, with their zero point, until they fit two's complement.
  const int32_t top = sign ? 1 : (1 << (bits - 1)) - 1;
  const int32_t shift = format.highest > top ? top - format.highest : std::max(0, -top - 1 - format.lowest);

  PackedWeights packed = empty_packing(tensor, bits);
  std::vector<int32_t> codes(columns);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t index = 0; index < columns; ++index) {
      codes[index] = format.code_of(tensor.values[row * columns + index], row) + shift;
    }
    packed.zeros.push_back(format.zero(row) + shift);
    append_row(codes, format.scale(row), 0, packed);
  }
  if (std::ranges::count(packed.zeros, 0) == rows) packed.zeros.clear();
  return packed;
}

std::vector<float> snap_weights(const Tensor& weights, const WeightGrid& grid) {
  std::vector<float> snapped = weights.values;
  const size_t columns = snapped.size() / weights.shape[0];
  const double limit = largest_code(grid.bits);
  for (size_t start = 0; start < snapped.size(); start += columns) {
    const std::span<float> row(&snapped[start], columns);
    const double scale = row_scale(row, grid);
    for (float& weight : row) {
      const double code = grid.bits == 1 ? (weight >= 0 ? 1 : -1) : std::nearbyint(weight / scale);
      weight = static_cast<float>(std::clamp(code, -limit, limit) * scale);
    }
  }
  return snapped;
}

int weight_fraction_bits_for(const Tensor& weights, int bits) {
  return fraction_bits_for(weight_range(summarise_row(weights.values), bits), bits);
}

}  // namespace layerscope
