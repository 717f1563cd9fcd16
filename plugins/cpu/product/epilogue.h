#pragma once

#include "base/buffer.h"
#include "product/convolution.h"
#include "product/tile.h"

namespace layerscope::cpu {

/// The sums of some channels at some output pixels.
struct SumBlock {
  uint32_t* sums;  ///< may be overwritten, up to a multiple of four vectors
  int64_t pitch;   ///< in words: `width` in whole vectors
  int64_t pixels;
  int64_t channel;
  int64_t width;
  int64_t first_pixel = 0;
  int64_t pixel_step = 1;
};

/// Where a block's pixels go. Pitches are in bytes, and the pointers are at the block's first channel.
struct BlockTarget {
  uint8_t* output;
  int64_t pitch;
  const uint8_t* residual = nullptr;
  int64_t bytes_to_row_end = 0;
};

/// A layer's epilogue, entry by entry for each output channel. An activation is a pass of its own over the sums, after
/// which the rest treats them as the float sums of a layer that has none. So is scaling an integer layer's float sums.
class Epilogue {
 public:
  Epilogue(const Convolution& convolution, bool integer_sums);

  /// Whether it only scales, adds and bounds, and any residual has the output's element.
  static bool is_linear(const Convolution& convolution);
  /// Whether the activation can go first. With a residual it cannot.
  static bool activates_first(const Convolution& convolution);
  void activate(const SumBlock& block) const {
    if (activation_pass_ != nullptr) activation_pass_(*this, block);
  }
  /// Whether the sums are still integers after `activate`.
  bool leaves_integers() const { return integer_sums && activation_pass_ == nullptr; }

  /// Whether the whole epilogue is a FloatEnding.
  bool is_float_ending() const { return is_float_ending_; }
  FloatEnding float_ending(int64_t channel) const { return {&offset[channel], &low[channel], &high[channel]}; }

  ls_activation activation;
  bool integer_sums;
  Buffer<float> first_multiplier;  ///< these two come before an activation that goes first
  Buffer<float> first_offset;
  Buffer<float> multiplier;
  Buffer<float> offset;
  Buffer<float> residual_multiplier;
  Buffer<float> residual_zero;
  Buffer<float> output_multiplier;
  Buffer<float> low;
  Buffer<float> high;
  Buffer<int32_t> zero;
  /// For a 1-bit output, the least value that sets the bit. Batch norm, bounds and sign all come to this threshold.
  Buffer<float> threshold;
  float residual_clear_bit = 0;  ///< the code that a clear bit of the residual stands for

 private:
  void (*activation_pass_)(const Epilogue& epilogue, const SumBlock& block) = nullptr;
  bool is_float_ending_;
};

}  // namespace layerscope::cpu
