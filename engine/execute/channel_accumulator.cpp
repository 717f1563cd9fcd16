#include "engine/execute/channel_accumulator.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace layerscope {
namespace {

/// Masks and sentinels lie beyond this, and their squares would not fit a float.
constexpr float kLargestMeaningful = 1e18F;

inline void accumulate(float value, float& minimum, float& maximum, double& sum, double& squares) {
  value = std::abs(value) < kLargestMeaningful ? value : 0;
  minimum = value < minimum ? value : minimum;
  maximum = value > maximum ? value : maximum;
  sum += value;
  squares += static_cast<double>(value) * value;
}

}  // namespace

ChannelAccumulator::ChannelAccumulator(int64_t channels, int64_t run)
    : run_(run),
      minimum_(channels, kLargestMeaningful),
      maximum_(channels, -kLargestMeaningful),
      sum_(channels),
      squares_(channels) {}

void ChannelAccumulator::add(std::span<const float> values) {
  const auto channels = std::ssize(sum_);
  count_ += std::ssize(values) / channels;
  for (const float* next = values.data(); next < values.data() + values.size(); next += channels * run_) {
    if (run_ == 1) {
#pragma omp simd
      for (int64_t channel = 0; channel < channels; ++channel) {
        accumulate(next[channel], minimum_[channel], maximum_[channel], sum_[channel], squares_[channel]);
      }
      continue;
    }
    for (int64_t channel = 0; channel < channels; ++channel) {
      for (const float value : std::span(next + channel * run_, run_)) {
        accumulate(value, minimum_[channel], maximum_[channel], sum_[channel], squares_[channel]);
      }
    }
  }
}

ChannelStatistics ChannelAccumulator::statistics() const {
  ChannelStatistics statistics{minimum_, maximum_};
  const auto count = static_cast<double>(count_);
  for (size_t channel = 0; channel < sum_.size(); ++channel) {
    const double mean = sum_[channel] / count;
    statistics.mean.push_back(static_cast<float>(mean));
    statistics.variance.push_back(static_cast<float>(std::max(0.0, squares_[channel] / count - mean * mean)));
  }
  return statistics;
}

}  // namespace layerscope
