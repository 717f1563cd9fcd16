#pragma once

#include "base/buffer.h"
#include "product/stager.h"

namespace layerscope::cpu {

/// A bit cannot be zero, so the popcount tile reads padding as −1. This gives the padded taps' weights back.
class SignBorders {
 public:
  explicit SignBorders(const Convolution& convolution);

  /// `first` counts pixels from the band's start.
  void correct(const Band& band, int64_t first, int64_t pixels, const Panel& panel, uint32_t* sums) const;

 private:
  std::array<WindowAxis, 3> axes_;
  int64_t outputs_;
  Buffer<int32_t> tap_sums_;  ///< [tap][output channel], over the input channels
};

}  // namespace layerscope::cpu
