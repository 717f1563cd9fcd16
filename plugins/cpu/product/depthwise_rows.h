#pragma once

#include <cstdint>

#include "product/tile.h"

/// The arithmetic of a depthwise convolution. It reads lines that hold kSlice channels for each pixel, a 32-bit word
/// for each. A word is one float, or two or four narrower inputs from the rows below one another, so that one dot
/// product takes a column of the window.
namespace layerscope::cpu {

inline constexpr int kSliceVectors = 2;
inline constexpr int64_t kSlice = kSliceVectors * kLanes;
/// Outputs are computed in runs of this many pixels, so lines are read and sums written to a whole run.
inline constexpr int64_t kRunPixels = 7;

struct DepthwiseRow {
  const uint32_t* const* lines;  ///< those that the window reaches, starting at the left padding
  int64_t line_count;
  const uint32_t* weights;  ///< [line][tap][channel]
  const uint32_t* initial;
  int64_t pixels;
  int64_t vectors;
  int64_t taps;  ///< in a line
  int64_t stride;
  int64_t dilation;
  uint32_t* sums = nullptr;  ///< [pixel][vector]
  // With an ending, which only Arithmetic::Float takes, `sums` are the results and exactly `pixels` are written.
  const FloatEnding* ending = nullptr;
  int64_t results_pitch = 0;
};

using DepthwiseRowFunction = void (*)(const DepthwiseRow& row);

/// For Float, Bf16Pairs, Pairs and, where one instruction does it, Bytes.
DepthwiseRowFunction depthwise_row_function(Arithmetic arithmetic, int vectors, int64_t taps, int64_t stride,
                                            int64_t dilation);

/// For integers whose sums pass int32: lines and weights are floats, `initial` is int32, and sums come out as floats.
void sum_depthwise_row_in_doubles(const DepthwiseRow& row);

}  // namespace layerscope::cpu
