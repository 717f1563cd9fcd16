#include "engine/quantize/weight_rounding.h"

#include <array>
#include <cstring>

#include "engine/quantize/fixed_point.h"

namespace layerscope {
namespace {

constexpr size_t kWordSlack = 8;
/// Rows that are all but zero get a scale that keeps their multipliers normal numbers.
constexpr float kSmallestWeightScale = 1e-24F;

struct RowSummary {
  float largest = 0;
  float mean_magnitude = 0;
  float root_mean_square = 0;
};

RowSummary summarise(std::span<const float> row) {
  float largest = 0;
  float magnitudes = 0;
  float squares = 0;
#pragma omp simd reduction(max : largest) reduction(+ : magnitudes, squares)
  for (size_t index = 0; index < row.size(); ++index) {
    const float magnitude = std::abs(row[index]);
    largest = magnitude > largest ? magnitude : largest;
    magnitudes += magnitude;
    squares += magnitude * magnitude;
  }
  const auto count = static_cast<float>(row.size());
  return {largest, magnitudes / count, std::sqrt(squares / count)};
}

/// The magnitude that the largest code stands for. With few codes it pays to clip the rare large weights.
float weight_range(const RowSummary& summary, int bits) {
  constexpr std::array<float, 7> kRangeInDeviations{0, 0, 1.3F, 2.5F, 3.8F, 5.5F, 8};
  if (bits == 1) return summary.mean_magnitude;
  if (bits >= std::ssize(kRangeInDeviations)) return summary.largest;
  return std::min(summary.largest, kRangeInDeviations[bits] * summary.root_mean_square);
}

float row_scale(std::span<const float> row, const RoundingRequest& request) {
  if (request.fraction_bits) return scale_of_fraction_bits(*request.fraction_bits);
  const auto scale = static_cast<float>(weight_range(summarise(row), request.bits) / largest_code(request.bits));
  return std::max(scale, kSmallestWeightScale);
}

void round_row(std::span<const float> row, float scale, int bits, std::span<int32_t> codes) {
  if (bits == 1) {
    for (size_t index = 0; index < row.size(); ++index) codes[index] = row[index] >= 0 ? 1 : -1;
    return;
  }
  // Adding and removing 1.5 × 2²³ rounds to even and, unlike nearbyint, vectorises on every processor.
  constexpr float kRounder = 12582912;
  const auto limit = static_cast<float>(largest_code(bits));
  const float reciprocal = 1 / scale;
  for (size_t index = 0; index < row.size(); ++index) {
    const float steps = std::min(limit, std::max(-limit, row[index] * reciprocal));
    codes[index] = static_cast<int32_t>((steps + kRounder) - kRounder);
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

PackedWeights empty_packing(const Tensor& weights, int bits) {
  PackedWeights packed{bits, std::vector<uint8_t>((weights.values.size() * bits + 7) / 8 + kWordSlack)};
  packed.mean_errors.resize(weights.shape[0]);
  return packed;
}

/// Repeats each input channel's entry for its taps, so that a row's weights and these line up.
std::vector<float> for_each_column(std::span<const float> per_channel, int64_t channels, int64_t taps, float absent) {
  std::vector<float> columns(channels * taps, absent);
  for (size_t channel = 0; channel < per_channel.size(); ++channel) {
    std::fill_n(&columns[channel * taps], taps, per_channel[channel]);
  }
  return columns;
}

}  // namespace

PackedWeights round_weights(const Tensor& weights, const RoundingRequest& request) {
  const int64_t rows = weights.shape[0];
  const int64_t columns = std::ssize(weights.values) / rows;
  const int64_t channels = weights.shape[1] * request.groups;
  const int64_t taps = columns / weights.shape[1];
  const std::vector<float> input_scales = for_each_column(request.input_scales, channels, taps, 1);
  std::vector<float> mean_codes = for_each_column(request.input_means, channels, taps, 0);
  for (size_t index = 0; index < mean_codes.size(); ++index) mean_codes[index] /= input_scales[index];

  PackedWeights packed = empty_packing(weights, request.bits);
  std::vector<float> folded(columns);
  std::vector<int32_t> codes(columns);
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t group_start = row / (rows / request.groups) * columns;
    for (int64_t index = 0; index < columns; ++index) {
      folded[index] = weights.values[row * columns + index] * input_scales[group_start + index];
    }
    const float scale = row_scale(folded, request);
    round_row(folded, scale, request.bits, codes);

    float mean_error = 0;
#pragma omp simd reduction(+ : mean_error)
    for (int64_t index = 0; index < columns; ++index) {
      mean_error += (folded[index] - static_cast<float>(codes[index]) * scale) * mean_codes[group_start + index];
    }
    packed.mean_errors[row] = mean_error;
    packed.scales.push_back(scale);
    append_codes(codes, row * columns, packed);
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
    packed.scales.push_back(format.scale(row));
    packed.zeros.push_back(format.zero(row) + shift);
    append_codes(codes, row * columns, packed);
  }
  if (std::ranges::count(packed.zeros, 0) == rows) packed.zeros.clear();
  return packed;
}

std::vector<float> snap_weights(const Tensor& weights, const RoundingRequest& request) {
  std::vector<float> snapped = weights.values;
  const size_t columns = snapped.size() / weights.shape[0];
  const double limit = largest_code(request.bits);
  for (size_t start = 0; start < snapped.size(); start += columns) {
    const std::span<float> row(&snapped[start], columns);
    const double scale = row_scale(row, request);
    for (float& weight : row) {
      const double code = request.bits == 1 ? (weight >= 0 ? 1 : -1) : std::nearbyint(weight / scale);
      weight = static_cast<float>(std::clamp(code, -limit, limit) * scale);
    }
  }
  return snapped;
}

int weight_fraction_bits_for(const Tensor& weights, int bits) {
  return fraction_bits_for(weight_range(summarise(weights.values), bits), bits);
}

}  // namespace layerscope
