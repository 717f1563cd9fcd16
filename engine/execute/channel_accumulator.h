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

  void add(std::span<const float> values);
  ChannelStatistics statistics() const;

 private:
  int64_t run_;
  int64_t count_ = 0;  ///< for each channel
  std::vector<float> minimum_;
  std::vector<float> maximum_;
  std::vector<double> sum_;
  std::vector<double> squares_;
};

}  // namespace layerscope
