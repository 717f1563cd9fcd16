#pragma once

#include <algorithm>

#include "engine/quantize/calibration.h"

namespace layerscope {

/// The real numbers that a format's codes cover. It contains zero.
struct ValueRange {
  float low = 0;
  float high = 0;

  /// Never zero, so that a tensor which was silent still gets a usable scale.
  float span() const { return std::max(high - low, 1e-12F); }
  float magnitude() const { return std::max(-low, high); }

  bool operator==(const ValueRange&) const = default;
};

enum class RangeMethod {
  LeastError,  ///< weighs the error of clipping against that of coarser steps
  MinMax,
  Percentile,  ///< holds all but 0.01% of the values at either end
};

ValueRange seen_range(const ChannelStatistics& statistics);

/// One range for the whole tensor.
ValueRange choose_range(const ChannelStatistics& statistics, int bits, RangeMethod method);

/// The share of the values that lie outside the range.
double share_outside(const Histogram& histogram, ValueRange range);

}  // namespace layerscope
