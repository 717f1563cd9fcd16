#pragma once

#include "product/depthwise_filters.h"
#include "product/epilogue.h"

namespace layerscope::cpu {

/// Sums of a layer inside a fused block, which become part of a line of the depthwise layer after it.
struct KeptBlock {
  const uint32_t* sums;  ///< [column][row][vector]
  int64_t columns;
  int64_t rows;  ///< further rows of each word get padding
  int64_t vectors;
  int64_t channel;
  uint32_t* line;
};

using KeepFunction = void (*)(const Epilogue& epilogue, const KeptBlock& block);

/// The layer's epilogue after the activation, rounding as its output's format does; null if there is none that writes
/// such words.
KeepFunction keeping_loop(const Convolution& convolution, bool integer_sums, DepthwiseForm reader);

/// Multiplies and keeps in registers. It takes a whole slice of whole words, and writes them to the job's `sums`.
using ExpandFunction = void (*)(const TileJob& job, const Epilogue& epilogue, int64_t channel);
/// Null for all but the commonest cases.
ExpandFunction expanding_loop(const Convolution& convolution, Arithmetic arithmetic, DepthwiseForm reader);

}  // namespace layerscope::cpu
