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
  /// Outputs along an axis whose windows have the same taps inside are of one kind. Kind 0 has them all inside.
  struct Kinds {
    explicit Kinds(const WindowAxis& axis);
    std::vector<int32_t> of_output;
    std::vector<std::vector<bool>> taps_inside;
  };

  int64_t border_of(int64_t depth, int64_t height, int64_t width) const {
    return (depth * std::ssize(kinds_[1].taps_inside) + height) * std::ssize(kinds_[2].taps_inside) + width;
  }

  std::array<Kinds, 3> kinds_;
  int64_t outputs_;
  Buffer<int32_t> corrections_;  ///< [border][output channel]
};

}  // namespace layerscope::cpu
