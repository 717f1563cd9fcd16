#pragma once

#include <cstdint>

#include "base/simd.h"
#include "product/convolution.h"

/// The arithmetic of a depthwise convolution, on lines of floats that hold kSlice channels for each pixel.
namespace layerscope::cpu {

inline constexpr int kSliceVectors = 2;
inline constexpr int64_t kSlice = kSliceVectors * kLanes;
/// Outputs are computed in runs of this many pixels, so lines are read and sums written to a whole run.
inline constexpr int64_t kRunPixels = 7;

struct DepthwiseRow {
  const float* const* lines;  ///< one for each of the kernel's rows, starting at the left padding
  int64_t line_count;
  const float* weights;  ///< [tap][channel]
  const float* initial;
  int64_t pixels;
  float* sums;
  int64_t taps;  ///< in a line
  int64_t stride;
  int64_t dilation;
};

using DepthwiseRowFunction = void (*)(const DepthwiseRow& row);

/// Integer sums are exact in floats up to 2²⁴; `wide` takes them in doubles, and `initial` is then int32.
DepthwiseRowFunction depthwise_row_function(int64_t taps, int64_t stride, int64_t dilation, bool wide);

}  // namespace layerscope::cpu
