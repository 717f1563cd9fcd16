#pragma once

#include "product/finisher.h"
#include "sparse/sparse_tile.h"

namespace layerscope::cpu {

/// The most rows that `finish_sparse_sums` takes: whole groups of any size.
inline constexpr int64_t kFinishedRows = 24;

/// Finishes sums that lie kSparseWidth apart, whatever the block's own width. `spare` has room for kFinishedRows rows
/// of a panel.
inline void finish_sparse_sums(const Finisher& finisher, const SumBlock& whole, uint32_t* spare,
                               const ls_buffers& buffers) {
  if (kSparseWidth == kPanelWidth && whole.width > kPanelWidth - kLanes) return finisher.finish(whole, buffers);
  for (int64_t first = 0; first < whole.width; first += kPanelWidth) {
    const int64_t width = std::min(kPanelWidth, whole.width - first);
    const SumBlock part{spare, round_up(width, kLanes), whole.pixels, whole.channel + first, width, whole.first_pixel};
    for (int64_t row = 0; row < whole.pixels; ++row) {
      const uint32_t* from = whole.sums + row * kSparseWidth + first;
      generate(spare + row * part.pitch, part.pitch, [from](int64_t index) { return load(from + index); });
    }
    finisher.finish(part, buffers);
  }
}

}  // namespace layerscope::cpu
