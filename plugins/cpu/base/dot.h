#pragma once

#include "base/simd.h"

#if HWY_TARGET == HWY_EMU128
#include <emmintrin.h>
#endif

/// The integer dot products that Highway 1.0.3 lacks. Operands are packed into 32-bit lanes, and each lane of the sum
/// gains the dot product of the same lane of both.
namespace layerscope::cpu {

/// Whether an instruction multiplies four bytes by four.
#if HWY_TARGET == HWY_AVX3 || defined(__ARM_FEATURE_DOTPROD)
inline constexpr bool kHasByteDot = true;
#else
inline constexpr bool kHasByteDot = false;
#endif

/// Two int16 by two int16. The sum wraps.
HWY_INLINE Ints dot_pairs(Ints sum, Ints a, Ints b) {
#if HWY_TARGET == HWY_AVX3
  // Assembly, because the casts inside the intrinsic make g++ 12 copy and spill a tile's accumulators.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#elif HWY_TARGET == HWY_AVX2
  return sum + Ints{_mm256_madd_epi16(a.raw, b.raw)};
#elif HWY_TARGET == HWY_NEON
  // A tile splits each operand once for all its products.
  const int32x4_t with_even = vmlal_s16(sum.raw, vmovn_s32(a.raw), vmovn_s32(b.raw));
  return Ints(vmlal_s16(with_even, vshrn_n_s32(a.raw, 16), vshrn_n_s32(b.raw, 16)));
#else
  return sum + __builtin_bit_cast(Ints, _mm_madd_epi16(__builtin_bit_cast(__m128i, a), __builtin_bit_cast(__m128i, b)));
#endif
}

#if HWY_TARGET == HWY_NEON

/// The products of uint8 and int8, which fit an int16: those of the even bytes, and those of the odd ones.
HWY_INLINE int16x8x2_t byte_products(Ints a, Ints b) {
  const uint16x8_t left = vreinterpretq_u16_s32(a.raw);
  const int16x8_t right = vreinterpretq_s16_s32(b.raw);
  return {vreinterpretq_s16_u16(left & 0xFF) * (vshlq_n_s16(right, 8) >> 8),
          vreinterpretq_s16_u16(left >> 8) * (right >> 8)};
}

#endif

#ifdef __ARM_FEATURE_DOTPROD

/// Four (uint8 − 128) of `a` by four int8 of `b`. Armv8.2 multiplies only bytes of the same signedness.
HWY_INLINE Ints dot_centred_bytes(Ints sum, Ints a, Ints b) {
  const uint8x16_t centred = veorq_u8(vreinterpretq_u8_s32(a.raw), vdupq_n_u8(0x80));
  return Ints(vdotq_s32(sum.raw, vreinterpretq_s8_u8(centred), vreinterpretq_s8_s32(b.raw)));
}

#endif

/// Four uint8 of `a` by four int8 of `b`, exactly.
HWY_INLINE Ints dot_bytes(Ints sum, Ints a, Ints b) {
#if HWY_TARGET == HWY_AVX3
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
#elif defined(__ARM_FEATURE_DOTPROD)
  return dot_centred_bytes(sum, a, b) - dot_centred_bytes(hn::Zero(kInts), hn::Zero(kInts), b);
#elif HWY_TARGET == HWY_NEON
  const int16x8x2_t products = byte_products(a, b);
  return Ints(vpadalq_s16(vpadalq_s16(sum.raw, products.val[0]), products.val[1]));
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

/// As `dot_bytes` and faster without kHasByteDot, but only if two neighbouring products always fit an int16.
HWY_INLINE Ints dot_small_bytes(Ints sum, Ints a, Ints b) {
#if HWY_TARGET == HWY_AVX2
  return dot_pairs(sum, Ints{_mm256_maddubs_epi16(a.raw, b.raw)}, splat<int32_t>(0x00010001));
#elif HWY_TARGET == HWY_NEON && !defined(__ARM_FEATURE_DOTPROD)
  const int16x8x2_t products = byte_products(a, b);
  return Ints(vpadalq_s16(sum.raw, products.val[0] + products.val[1]));
#else
  return dot_bytes(sum, a, b);
#endif
}

/// Adds the number of bits in which `a` and `b` differ.
HWY_INLINE Ints count_differences(Ints sum, Ints a, Ints b) {
#ifdef __ARM_FEATURE_DOTPROD
  return Ints(vdotq_s32(sum.raw, vcntq_s8(vreinterpretq_s8_s32((a ^ b).raw)), vdupq_n_s8(1)));
#elif HWY_TARGET == HWY_NEON
  return Ints(vpadalq_s16(sum.raw, vpaddlq_s8(vcntq_s8(vreinterpretq_s8_s32((a ^ b).raw)))));
#else
  return sum + hn::BitCast(kInts, hn::PopulationCount(hn::BitCast(kWords, a ^ b)));
#endif
}

}  // namespace layerscope::cpu
