#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "base/codec.h"

namespace layerscope::cpu {

// Accumulators: each lane takes values and gives one result.

template <typename Lane>
struct Largest {
  Vector<Lane> best = splat<Lane>(std::is_same_v<Lane, float> ? -std::numeric_limits<Lane>::infinity()
                                                              : std::numeric_limits<Lane>::min());

  HWY_INLINE void add(Vector<Lane> values) {
    if constexpr (std::is_same_v<Lane, float>)
      best = greater_of(values, best);
    else if constexpr (std::is_same_v<Lane, uint32_t>)
      best |= values;
    else
      best = hn::Max(best, values);
  }
  HWY_INLINE Vector<Lane> result() const { return best; }
};

/// Of bf16 or fp16. As integers, positive floats keep their order and negative ones reverse it.
template <>
struct Largest<uint16_t> {
  Vector<int16_t> highest = splat<int16_t>(INT16_MIN);
  Vector<int16_t> lowest = splat<int16_t>(INT16_MAX);

  HWY_INLINE void add(Vector<uint16_t> values) {
    highest = hn::Max(highest, hn::BitCast(Tag<int16_t>(), values));
    lowest = hn::Min(lowest, hn::BitCast(Tag<int16_t>(), values));
  }
  HWY_INLINE Vector<uint16_t> result() const {
    return hn::BitCast(Tag<uint16_t>(), hn::IfThenElse(highest < splat<int16_t>(0), lowest, highest));
  }
};

template <typename Lane>
struct Sum {
  Vector<Lane> sum = splat<Lane>(0);

  HWY_INLINE void add(Vector<Lane> values) { sum += values; }
  HWY_INLINE Vector<Lane> result() const { return sum; }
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
  /// Whether a sum of that many terms needs an ExactSum.
  bool outgrows_floats(int64_t count) const {
    return exact_ && count * (decoder_.element() == LS_I16 ? UINT16_MAX : UINT8_MAX) > (1 << 24);
  }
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
