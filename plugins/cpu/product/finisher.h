#pragma once

#include <optional>

#include "base/codec.h"
#include "product/epilogue.h"

namespace layerscope::cpu {

using FinishFunction = void (*)(const Epilogue& epilogue, const SumBlock& block, const BlockTarget& target);

/// Takes sums through the epilogue into the output tensor.
class Finisher {
 public:
  Finisher(const Convolution& convolution, bool integer_sums);

  void finish(const SumBlock& block, const ls_buffers& buffers) const;
  /// Starts fetching what `finish` will touch.
  void prefetch(const SumBlock& block, const ls_buffers& buffers) const;

  BlockTarget target_of(const SumBlock& block, const ls_buffers& buffers) const;
  const Epilogue& epilogue() const { return epilogue_; }

  /// Whether a kernel may finish the sums itself, through `float_target`.
  bool has_float_ending() const { return epilogue_.is_float_ending(); }
  struct FloatTarget {
    FloatEnding ending;
    float* results;
    int64_t pitch;  ///< in floats
  };
  FloatTarget float_target(const SumBlock& block, const ls_buffers& buffers) const;

 private:
  void finish_in_passes(const SumBlock& block, const ls_buffers& buffers) const;

  Epilogue epilogue_;
  int64_t channels_;
  int64_t pixel_bytes_;
  int element_bits_;
  int output_slot_;
  int residual_slot_;
  FinishFunction finish_;  ///< null for the rarer combinations, which go in passes
  Encoder encoder_;
  std::optional<Decoder> residual_decoder_;
};

}  // namespace layerscope::cpu
