#pragma once

#include <cstdint>

#include "base/codec.h"

namespace layerscope::cpu {

// Accumulators: each lane takes values and gives one result.

struct FloatSum {
  Floats sum = splat(0.0F);

  HWY_INLINE void add(Floats values) { sum += values; }
  HWY_INLINE Floats result() const { return sum; }
};

/// Of whole numbers within ±2²⁴, rounded once. Both parts of a sum within ±2⁴⁸ are exact as floats.
struct ExactSum {
  Ints low = splat(0);
  Ints high = splat(0);

  HWY_INLINE void add(Floats values) { add(hn::ConvertTo(kInts, values)); }
  HWY_INLINE void add(Ints values) {
    low += values;
    high += hn::ShiftRight<24>(low);
    low &= splat(0xFFFFFF);
  }
  HWY_INLINE Floats result() const { return to_floats(high) * splat(0x1p24F) + to_floats(low); }

  HWY_INLINE int64_t of_lane(int64_t lane) const {
    return hn::ExtractLane(high, lane) * int64_t{1 << 24} + hn::ExtractLane(low, lane);
  }
  HWY_INLINE int64_t of_all_lanes() const {
    return ExactSum{hn::SumOfLanes(kInts, low), hn::SumOfLanes(kInts, high)}.of_lane(0);
  }
};

/// The terms of a sum over some axes, and what turns their sums into real numbers. Where the input has codes of one
/// scale along those axes, terms are code − zero and are to be summed exactly; otherwise they are decoded values.
class SumTerms {
 public:
  SumTerms(const ls_tensor& input, const ls_tensor& output, ls_axes axes);

  bool exact() const { return exact_; }
  const Decoder& decoder() const { return decoder_; }
  /// For a run of the output, in place.
  void scale(float* sums, int64_t position, int64_t count) const {
    if (exact_) scales_.apply(sums, position, count, sums);
  }

 private:
  bool exact_;
  Decoder decoder_;
  AxisTable scales_;
};

inline bool has_one_scale_over(const ls_format& format, ls_axes axes) {
  return kit::has_codes(format) && (format.count == 1 || format.axis < axes.first || format.axis > axes.last);
}

inline void divide(float* values, int64_t count, int64_t divisor) {
  const Floats by = splat(static_cast<float>(divisor));
  generate(values, count, [=](int64_t index) { return load(values + index) / by; });
}

}  // namespace layerscope::cpu
