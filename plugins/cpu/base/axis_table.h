#pragma once

#include <layerscope/plugin.h>

#include <cstdint>

#include "base/buffer.h"
#include "base/simd.h"

namespace layerscope::cpu {

/// The floats that a kernel holds between decoding and encoding: a few such blocks fit the first-level cache.
inline constexpr int64_t kBlock = 1024;

/// A factor and a term for each index along one axis of a tensor, arranged to be loaded beside its elements.
/// A position counts elements in memory order, without the filling of packed rows.
class AxisTable {
 public:
  /// The entries for `length` elements from some position on.
  struct Run {
    const float* factors;
    const float* terms;
    int64_t moving;  ///< all ones, or 0 where the whole run has one entry
    int64_t length;

    HWY_INLINE Floats factor(int64_t index) const { return load(factors + (index & moving)); }
    HWY_INLINE Floats term(int64_t index) const { return load(terms + (index & moving)); }
  };

  AxisTable() = default;
  /// `count` is 1 or the size of `axis`.
  AxisTable(const ls_tensor& tensor, int axis, int64_t count, const float* factors, const float* terms);

  Run at(int64_t position) const {
    if (count_ == 1) return {factors_.data(), terms_.data(), 0, INT64_MAX};
    if (unrolled()) {
      const int64_t start = position % (stride_ * count_);
      return {&factors_[start], &terms_[start], -1, factors_.size() - start};
    }
    const int64_t start = position / stride_ % count_ * kLanes;
    return {&factors_[start], &terms_[start], 0, stride_ - position % stride_};
  }

  /// Writes value * factor + term for a run, which may be in place.
  void apply(const float* values, int64_t position, int64_t count, float* results) const;

 private:
  /// Where entries change often there is one for each element of a period and a block; otherwise a vector for each.
  bool unrolled() const { return count_ > 1 && stride_ < 32; }

  int64_t count_ = 1;
  int64_t stride_ = 1;
  Buffer<float> factors_;
  Buffer<float> terms_;
};

}  // namespace layerscope::cpu
