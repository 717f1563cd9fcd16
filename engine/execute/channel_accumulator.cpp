#include "engine/execute/channel_accumulator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace layerscope {
namespace {

/// Masks and sentinels lie beyond this, and the sum of their squares would not fit a float.
constexpr float kLargestMeaningful = 1e15F;
/// A bin is a sign, an exponent and four bits of the fraction.
constexpr int kBitsBelowBin = 19;
constexpr uint32_t kBinsOfOneSign = 1U << (31 - kBitsBelowBin);
constexpr size_t kBinnedValues = 1 << 14;
/// Sums of this many floats are still accurate.
constexpr int64_t kRowsSummedAsFloats = 256;

inline float meaningful(float value) { return std::abs(value) < kLargestMeaningful ? value : 0; }

inline void accumulate(float value, float& minimum, float& maximum, float& sum, float& squares) {
  value = meaningful(value);
  minimum = value < minimum ? value : minimum;
  maximum = value > maximum ? value : maximum;
  sum += value;
  squares += value * value;
}

Histogram histogram_of(const std::vector<int64_t>& bins) {
  const auto total = static_cast<double>(std::reduce(bins.begin(), bins.end()));
  Histogram histogram;
  for (uint32_t rank = 0; rank < bins.size(); ++rank) {
    const uint32_t bin = rank < kBinsOfOneSign ? 2 * kBinsOfOneSign - 1 - rank : rank - kBinsOfOneSign;
    if (bins[bin] == 0) continue;
    histogram.centres.push_back(bin == 0 ? 0 : std::bit_cast<float>((2 * bin + 1) << (kBitsBelowBin - 1)));
    histogram.shares.push_back(static_cast<float>(static_cast<double>(bins[bin]) / total));
  }
  return histogram;
}

}  // namespace

ChannelAccumulator::ChannelAccumulator(int64_t channels, int64_t run)
    : run_(run), sum_(channels), squares_(channels), bins_(2 * kBinsOfOneSign) {
  extremes_.minimum = extremes_.second_minimum = std::vector(channels, kLargestMeaningful);
  extremes_.maximum = extremes_.second_maximum = std::vector(channels, -kLargestMeaningful);
}

void ChannelAccumulator::add(std::span<const float> values) {
  const auto channels = std::ssize(sum_);
  std::vector<float> minimum(channels, kLargestMeaningful);
  std::vector<float> maximum(channels, -kLargestMeaningful);
  std::vector<float> sum(channels);
  std::vector<float> squares(channels);
  const auto flush = [&](int64_t channel) {
    sum_[channel] += std::exchange(sum[channel], 0);
    squares_[channel] += std::exchange(squares[channel], 0);
  };

  const int64_t rows = std::ssize(values) / (channels * run_);
  for (int64_t row = 0; row < rows; ++row) {
    const float* next = &values[row * channels * run_];
    if (run_ == 1) {
#pragma omp simd
      for (int64_t channel = 0; channel < channels; ++channel) {
        accumulate(next[channel], minimum[channel], maximum[channel], sum[channel], squares[channel]);
      }
      if ((row + 1) % kRowsSummedAsFloats != 0 && row + 1 < rows) continue;
      for (int64_t channel = 0; channel < channels; ++channel) flush(channel);
      continue;
    }
    for (int64_t channel = 0; channel < channels; ++channel) {
      for (int64_t start = 0; start < run_; start += kRowsSummedAsFloats) {
        for (const float value :
             std::span(next + channel * run_ + start, std::min(kRowsSummedAsFloats, run_ - start))) {
          accumulate(value, minimum[channel], maximum[channel], sum[channel], squares[channel]);
        }
        flush(channel);
      }
    }
  }

  for (int64_t channel = 0; channel < channels; ++channel) {
    float& lowest = extremes_.minimum[channel];
    float& highest = extremes_.maximum[channel];
    extremes_.second_minimum[channel] = std::min(extremes_.second_minimum[channel], std::max(lowest, minimum[channel]));
    extremes_.second_maximum[channel] =
        std::max(extremes_.second_maximum[channel], std::min(highest, maximum[channel]));
    lowest = std::min(lowest, minimum[channel]);
    highest = std::max(highest, maximum[channel]);
  }
  add_to_histogram(values);
  count_ += rows * run_;
  ++samples_;
}

void ChannelAccumulator::add_to_histogram(std::span<const float> values) {
  // A stride that shares no factor with the size meets every channel and position alike.
  size_t stride = 1 + (values.size() - 1) / kBinnedValues;
  while (std::gcd(stride, values.size()) != 1) ++stride;
  for (size_t index = samples_ % stride; index < values.size(); index += stride) {
    ++bins_[std::bit_cast<uint32_t>(meaningful(values[index]) + 0.0F) >> kBitsBelowBin];  // −0 + 0 is +0
  }
}

ChannelStatistics ChannelAccumulator::statistics() const {
  ChannelStatistics statistics = extremes_;
  if (samples_ == 1) {
    statistics.second_minimum = statistics.minimum;
    statistics.second_maximum = statistics.maximum;
  }
  const auto count = static_cast<double>(count_);
  for (size_t channel = 0; channel < sum_.size(); ++channel) {
    const double mean = sum_[channel] / count;
    statistics.mean.push_back(static_cast<float>(mean));
    statistics.variance.push_back(static_cast<float>(std::max(0.0, squares_[channel] / count - mean * mean)));
  }
  statistics.histogram = histogram_of(bins_);
  return statistics;
}

}  // namespace layerscope
