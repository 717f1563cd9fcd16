#pragma once

#include <layerscope/elementary.h>
#include <layerscope/plugin.h>

#include <cstdint>

#include "base/simd.h"

namespace layerscope::cpu {

/// The policy of layerscope/elementary.h for vectors: kit::ScalarMath, lane by lane.
struct VectorMath {
  using Value = Floats;
  using Mask = FloatMask;

  HWY_INLINE static Value constant(float value) { return splat(value); }

  HWY_INLINE static Mask less(Value a, Value b) { return a < b; }
  HWY_INLINE static Mask less_or_equal(Value a, Value b) { return a <= b; }
  HWY_INLINE static Mask equal(Value a, Value b) { return a == b; }
  HWY_INLINE static Value select(Mask mask, Value yes, Value no) { return hn::IfThenElse(mask, yes, no); }

  HWY_INLINE static Value min(Value a, Value b) { return lesser_of(a, b); }
  HWY_INLINE static Value max(Value a, Value b) { return greater_of(a, b); }

  HWY_INLINE static Value abs(Value x) { return hn::Abs(x); }
  HWY_INLINE static Value abs_up_to(Value limit, Value x) {
#if HWY_TARGET == HWY_AVX3
    constexpr int kLeastMagnitudeUnsigned = 0b1010;
    return Value{_mm512_range_ps(x.raw, limit.raw, kLeastMagnitudeUnsigned)};
#else
    return min(limit, abs(x));
#endif
  }
  HWY_INLINE static Value copy_sign(Value magnitude, Value sign) { return hn::CopySign(magnitude, sign); }
  HWY_INLINE static Value sqrt(Value x) { return hn::Sqrt(x); }
  HWY_INLINE static Value floor(Value x) { return hn::Floor(x); }
  HWY_INLINE static Value ceil(Value x) { return hn::Ceil(x); }
  HWY_INLINE static Value multiply_add(Value a, Value b, Value c) {
#if HWY_TARGET == HWY_EMU128
    for (int lane = 0; lane < kLanes; ++lane) c.raw[lane] = std::fma(a.raw[lane], b.raw[lane], c.raw[lane]);
    return c;
#else
    return hn::MulAdd(a, b, c);
#endif
  }
  HWY_INLINE static Value round(Value x) { return hn::Round(x); }

  HWY_INLINE static Value bit_and(Value a, Value b) { return hn::And(a, b); }
  HWY_INLINE static Value bit_or(Value a, Value b) { return hn::Or(a, b); }
  HWY_INLINE static Value shift_left_23(Value x) {
    return hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(kWords, x)));
  }
  HWY_INLINE static Value shift_right_23(Value x) {
    return hn::BitCast(kFloats, hn::ShiftRight<23>(hn::BitCast(kWords, x)));
  }

  HWY_INLINE static Ints table_index(Value x) { return hn::ShiftRight<21>(hn::BitCast(kInts, x)); }
  HWY_INLINE static Value look_up(const kit::Table& table, Ints index) {
#if HWY_TARGET == HWY_AVX3
    return Value{_mm512_maskz_permutexvar_ps(0xFFFF, index.raw, load(table.data()).raw)};
#elif HWY_TARGET == HWY_AVX2
    return Value{_mm256_blendv_ps(_mm256_permutevar8x32_ps(load(table.data()).raw, index.raw),
                                  _mm256_permutevar8x32_ps(load(table.data() + kLanes).raw, index.raw),
                                  hn::BitCast(kFloats, hn::ShiftLeft<28>(index)).raw)};
#else
    return hn::GatherIndex(kFloats, table.data(), index & splat(15));
#endif
  }
};

/// Writes the activation of `count` floats, which may be in place.
void activate(const ls_activation& activation, const float* from, float* to, int64_t count);

}  // namespace layerscope::cpu
