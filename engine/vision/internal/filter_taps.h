#pragma once

#include <vector>

#include "engine/vision/resize.h"

namespace layerscope {

inline constexpr int kTapFractionBits = 22;

/// One output pixel as a weighted sum of neighbouring source pixels. The weights add up to about 1 << kTapFractionBits.
struct Taps {
  int first = 0;
  std::vector<int32_t> weights;
};

/// For each kept pixel. When shrinking, the filter widens by the scale, which is what antialiases.
std::vector<Taps> filter_taps(int source_size, const AxisResize& axis, Preprocessing::Filter filter);

}  // namespace layerscope
