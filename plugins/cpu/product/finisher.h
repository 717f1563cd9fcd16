#pragma once

#include <optional>

#include "base/buffer.h"
#include "base/codec.h"
#include "product/convolution.h"
#include "product/tile.h"

namespace layerscope::cpu {

/// The sums of some channels at some output pixels.
struct SumBlock {
  uint32_t* sums;  ///< may be overwritten
  int64_t pitch;   ///< in words; whole vectors, and no more than kPanelWidth
  int64_t pixels;
  int64_t channel;
  int64_t width;
  int64_t first_pixel = 0;
  int64_t pixel_step = 1;
};

/// A layer's epilogue, entry by entry for each output channel.
struct EpilogueTables {
  Buffer<float> multiplier;
  Buffer<float> offset;
  Buffer<float> residual_multiplier;
  Buffer<float> residual_zero;
  Buffer<float> output_multiplier;
  Buffer<float> low;
  Buffer<float> high;
  Buffer<int32_t> zero;
};

EpilogueTables tables_of(const Convolution& convolution);

/// Whether the layer's whole epilogue is a FloatEnding.
bool has_float_ending(const Convolution& convolution);
FloatEnding float_ending(const EpilogueTables& tables, int64_t channel);

/// Where a block's pixels go. Pitches are in bytes, and the pointers are at the block's first channel.
struct BlockTarget {
  uint8_t* output;
  int64_t pitch;
  const uint8_t* residual = nullptr;
};

using FinishFunction = void (*)(const EpilogueTables& tables, const SumBlock& block, const BlockTarget& target);

/// The one epilogue: scale, bias, residual, activation, rounding and packing.
class Finisher {
 public:
  Finisher(const Convolution& convolution, bool integer_sums);

  void finish(const SumBlock& block, const ls_buffers& buffers) const;
  /// Starts fetching what `finish` will touch.
  void prefetch(const SumBlock& block, const ls_buffers& buffers) const;

  /// Whether a kernel may finish the sums itself, through `float_target`.
  bool has_float_ending() const { return has_float_ending_; }
  struct FloatTarget {
    FloatEnding ending;
    float* results;
    int64_t pitch;  ///< in floats
  };
  FloatTarget float_target(const SumBlock& block, const ls_buffers& buffers) const;

 private:
  BlockTarget target_of(const SumBlock& block, const ls_buffers& buffers) const;
  void finish_in_passes(const SumBlock& block, const ls_buffers& buffers) const;

  EpilogueTables tables_;
  ls_activation activation_;
  bool integer_sums_;
  int64_t channels_;
  int64_t pixel_bytes_;
  int element_bits_;
  int output_slot_;
  int residual_slot_;
  FinishFunction finish_;  ///< null for the rarer combinations, which go in passes
  bool has_float_ending_;
  Encoder encoder_;
  std::optional<Decoder> residual_decoder_;
};

}  // namespace layerscope::cpu
