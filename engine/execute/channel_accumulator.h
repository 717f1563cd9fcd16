#pragma once

#include <span>
#include <vector>

#include "engine/quantize/calibration.h"

namespace layerscope {

/// Running statistics of one tensor. Values that are not finite count as zero, since no format could hold them.
class ChannelAccumulator {
 public:
  /// In memory, the channel changes every `run` values.
  ChannelAccumulator(int64_t channels, int64_t run);

  /// One sample's values.
  void add(std::span<const float> values);
  ChannelStatistics statistics() const;

 private:
  void add_to_histogram(std::span<const float> values);

  int64_t run_;
  int64_t samples_ = 0;
  int64_t count_ = 0;           ///< for each channel
  ChannelStatistics extremes_;  ///< its other arrays stay empty
  std::vector<double> sum_;
  std::vector<double> squares_;
  std::vector<int64_t> bins_;  ///< by a float's leading bits
};

}  // namespace layerscope
