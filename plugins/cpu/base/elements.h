#pragma once

#include <layerscope/plugin.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "base/simd.h"

/// kLanes stored elements at a time, to and from 32-bit lanes. Stores write no more than `count` elements.
namespace layerscope::cpu {

/// The type that holds one element, or for LS_BIT a word of them.
template <ls_element kElement>
using Stored = std::conditional_t<
    kElement == LS_F32, float,
    std::conditional_t<
        kElement == LS_U8, uint8_t,
        std::conditional_t<kElement == LS_I16, int16_t, std::conditional_t<kElement == LS_BIT, uint32_t, uint16_t>>>>;

/// From uint8_t, int16_t or uint16_t.
template <typename Narrow>
HWY_INLINE Ints load_widened(const Narrow* from) {
#if HWY_TARGET == HWY_EMU128
  const __m128i zero = _mm_setzero_si128();
  const __m128i halves = sizeof(Narrow) == 1 ? _mm_unpacklo_epi8(_mm_loadu_si32(from), zero) : _mm_loadu_si64(from);
  if constexpr (std::is_signed_v<Narrow>) return emulated(_mm_srai_epi32(_mm_unpacklo_epi16(zero, halves), 16));
  return emulated(_mm_unpacklo_epi16(halves, zero));
#else
  return hn::PromoteTo(kInts, hn::LoadU(hn::Rebind<Narrow, Tag<int32_t>>(), from));
#endif
}

/// Stores the low 8 or 16 bits of each lane.
template <typename Narrow>
HWY_INLINE void store_narrowed(Ints values, Narrow* to, int64_t count = kLanes) {
  using Unsigned = std::make_unsigned_t<Narrow>;
  auto* lanes = reinterpret_cast<Unsigned*>(to);
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(Narrow) == 1) {
    store(hn::Vec128<uint8_t>{_mm512_maskz_cvtepi32_epi8(0xFFFF, values.raw)}, lanes, count);
  } else {
    store(hn::Vec256<uint16_t>{_mm512_maskz_cvtepi32_epi16(0xFFFF, values.raw)}, lanes, count);
  }
#else
  store(hn::TruncateTo(hn::Rebind<Unsigned, Tag<uint32_t>>(), hn::BitCast(kWords, values)), lanes, count);
#endif
}

/// At least 25 bits, from any bit of a packed tensor onwards.
HWY_INLINE uint32_t load_bits(const void* data, int64_t bit) {
  uint32_t word = 0;
  std::memcpy(&word, static_cast<const uint8_t*>(data) + (bit >> 3), sizeof word);
  return word >> (bit & 7);
}

/// The codes from element `offset` on, counted as kit::strides does. A clear bit gives `lowest`.
HWY_INLINE Ints load_codes(ls_element element, int32_t lowest, const void* data, int64_t offset) {
  if (element == LS_U8) return load_widened(static_cast<const uint8_t*>(data) + offset);
  if (element != LS_BIT) return load_widened(static_cast<const int16_t*>(data) + offset);
  return hn::IfThenElse(hn::RebindMask(kInts, mask_of(load_bits(data, offset))), splat(1), splat(lowest));
}

HWY_INLINE Floats load_bf16(const uint16_t* from) {
  return hn::BitCast(kFloats, hn::ShiftLeft<16>(load_widened(from)));
}

/// The nearest bf16, ties to even, in the upper half of each lane; the lower half holds anything.
HWY_INLINE Words rounded_bf16_bits(Floats values) {
  const Words bits = hn::BitCast(kWords, values);
  const Words rounded = bits + splat(0x7FFFU) + (hn::ShiftRight<16>(bits) & splat(1U));
  return hn::IfThenElse(hn::RebindMask(kWords, hn::IsNaN(values)), bits | splat(0x400000U), rounded);
}

HWY_INLINE Floats round_to_bf16(Floats values) {
  return hn::BitCast(kFloats, rounded_bf16_bits(values) & splat(0xFFFF0000U));
}

HWY_INLINE void store_bf16(Floats values, uint16_t* to, int64_t count = kLanes) {
  store_narrowed(hn::BitCast(kInts, hn::ShiftRight<16>(rounded_bf16_bits(values))), to, count);
}

#if HWY_TARGET == HWY_EMU128

// Highway's emulation of these two truncates, and knows neither infinity nor NaN.

HWY_INLINE Floats load_f16(const uint16_t* from) {
  const Ints bits = load_widened(from);
  const Ints magnitude = hn::ShiftLeft<13>(bits & splat(0x7FFF));
  const Ints finite = hn::BitCast(kInts, hn::BitCast(kFloats, magnitude) * splat(0x1p112F));
  const Ints special = hn::IfThenElseZero(magnitude > splat(0x7BFF << 13), splat(0x7F800000));
  return hn::BitCast(kFloats, finite | special | hn::ShiftLeft<16>(bits & splat(0x8000)));
}

HWY_INLINE void store_f16(Floats values, uint16_t* to, int64_t count = kLanes) {
  const Floats magnitude = lesser_of(hn::Abs(values), splat(65536.0F));
  const Ints rebased = hn::BitCast(kInts, magnitude) - splat((127 - 15) << 23);
  const Ints normal = hn::ShiftRight<13>(rebased + splat(0xFFF) + (hn::ShiftRight<13>(rebased) & splat(1)));
  const Ints subnormal = round_to_ints(magnitude * splat(0x1p24F));
  const Ints number = hn::IfThenElse(hn::RebindMask(kInts, magnitude < splat(0x1p-14F)), subnormal, normal);
  const Ints bits = hn::IfThenElse(hn::RebindMask(kInts, hn::IsNaN(values)), splat(0x7E00), number);
  store_narrowed(bits | (hn::ShiftRight<16>(hn::BitCast(kInts, values)) & splat(0x8000)), to, count);
}

#else

HWY_INLINE Floats load_f16(const uint16_t* from) {
  return hn::PromoteTo(
      kFloats, hn::LoadU(hn::Rebind<hwy::float16_t, Tag<float>>(), reinterpret_cast<const hwy::float16_t*>(from)));
}

HWY_INLINE void store_f16(Floats values, uint16_t* to, int64_t count = kLanes) {
  const auto halves = hn::DemoteTo(hn::Rebind<hwy::float16_t, Tag<float>>(), values);
  store(hn::BitCast(hn::Rebind<uint16_t, Tag<float>>(), halves), to, count);
}

#endif

/// Floats as they are, and the codes of LS_U8 and LS_I16 as floats.
template <ls_element kElement>
HWY_INLINE Floats load_elements(const Stored<kElement>* from) {
  static_assert(kElement != LS_BIT);
  if constexpr (kElement == LS_F32)
    return load(from);
  else if constexpr (kElement == LS_BF16)
    return load_bf16(from);
  else if constexpr (kElement == LS_F16)
    return load_f16(from);
  else
    return to_floats(load_widened(from));
}

/// For LS_F32, LS_BF16 and LS_F16.
template <ls_element kElement>
HWY_INLINE void store_floats(Floats values, Stored<kElement>* to, int64_t count = kLanes) {
  if constexpr (kElement == LS_F32)
    store(values, to, count);
  else if constexpr (kElement == LS_BF16)
    store_bf16(values, to, count);
  else
    store_f16(values, to, count);
}

}  // namespace layerscope::cpu
