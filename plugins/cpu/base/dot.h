#pragma once

#include "base/simd.h"

#if HWY_TARGET == HWY_EMU128
#include <emmintrin.h>
#endif

/// The integer dot products that Highway 1.0.3 lacks. Operands are packed into 32-bit lanes, and each lane of the sum
/// gains the dot product of the same lane of both.
namespace layerscope::cpu {

/// Whether one instruction does `dot_bytes`.
inline constexpr bool kHasByteDot = HWY_TARGET == HWY_AVX3;

/// Two int16 by two int16. The sum wraps.
HWY_INLINE Ints dot_pairs(Ints sum, Ints a, Ints b) {
#if HWY_TARGET == HWY_AVX3
  // Assembly, because the casts inside the intrinsic make g++ 12 copy and spill a tile's accumulators.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#elif HWY_TARGET == HWY_AVX2
  return sum + Ints{_mm256_madd_epi16(a.raw, b.raw)};
#elif HWY_TARGET == HWY_NEON
  const int16x8_t left = vreinterpretq_s16_s32(a.raw);
  const int16x8_t right = vreinterpretq_s16_s32(b.raw);
  return sum + Ints(vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)), vmull_high_s16(left, right)));
#else
  return sum + __builtin_bit_cast(Ints, _mm_madd_epi16(__builtin_bit_cast(__m128i, a), __builtin_bit_cast(__m128i, b)));
#endif
}

/// Four uint8 of `a` by four int8 of `b`, exactly.
HWY_INLINE Ints dot_bytes(Ints sum, Ints a, Ints b) {
#if HWY_TARGET == HWY_AVX3
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#else
  const auto unsigned_pairs = hn::BitCast(Tag<uint16_t>(), a);
  const auto signed_pairs = hn::BitCast(Tag<int16_t>(), b);
  const Ints even_a = a & splat<int32_t>(0x00FF00FF);
  const Ints odd_a = hn::BitCast(kInts, hn::ShiftRight<8>(unsigned_pairs));
  const Ints even_b = hn::BitCast(kInts, hn::ShiftRight<8>(hn::ShiftLeft<8>(signed_pairs)));
  const Ints odd_b = hn::BitCast(kInts, hn::ShiftRight<8>(signed_pairs));
  return dot_pairs(dot_pairs(sum, even_a, even_b), odd_a, odd_b);
#endif
}

/// As `dot_bytes` and faster on AVX2, but only if the sum of two neighbouring products always fits an int16.
HWY_INLINE Ints dot_small_bytes(Ints sum, Ints a, Ints b) {
#if HWY_TARGET == HWY_AVX2
  return dot_pairs(sum, Ints{_mm256_maddubs_epi16(a.raw, b.raw)}, splat<int32_t>(0x00010001));
#else
  return dot_bytes(sum, a, b);
#endif
}

}  // namespace layerscope::cpu
