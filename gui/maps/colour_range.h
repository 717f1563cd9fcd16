#pragma once

#include <algorithm>
#include <span>

namespace layerscope::gui {

struct ColourRange {
  float low = 0;
  float high = 0;

  float fraction_of(float value) const { return high > low ? (value - low) / (high - low) : 0; }
  ColourRange with_zero() const { return {std::min(low, 0.0F), std::max(high, 0.0F)}; }
};

/// The least and the greatest finite value.
ColourRange full_range(std::span<const float> values);

/// Leaves out about half a percent at each end, so that outliers do not darken the rest. It reads only a sample.
ColourRange typical_range(std::span<const float> values);

}  // namespace layerscope::gui
