#pragma once

#include <hwy/highway.h>

#include <cstdint>
#include <cstring>

#if HWY_TARGET == HWY_EMU128
#include <emmintrin.h>
#endif

static_assert(HWY_TARGET == LAYERSCOPE_HIGHWAY_TARGET, "the compiler options select another Highway target");

#if HWY_TARGET == HWY_EMU128
namespace hwy::HWY_NAMESPACE {
/// Highway 1.2's emulation gives 0 for a division by zero. This takes its place wherever such vectors are divided.
HWY_INLINE Vec128<float> operator/(Vec128<float> a, Vec128<float> b) {
  return __builtin_bit_cast(Vec128<float>, _mm_div_ps(__builtin_bit_cast(__m128, a), __builtin_bit_cast(__m128, b)));
}
}  // namespace hwy::HWY_NAMESPACE
#endif

/// Vectors of the instruction set that this build is for. Loads always take a whole vector, which the slack after
/// tensors, scratch memory and buffers allows; stores take a count.
namespace layerscope::cpu {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Lane>
using Tag = hn::ScalableTag<Lane>;
template <typename Lane>
using Vector = hn::Vec<Tag<Lane>>;

using Floats = Vector<float>;
using Ints = Vector<int32_t>;
using Words = Vector<uint32_t>;
using FloatMask = hn::Mask<Tag<float>>;

inline constexpr Tag<float> kFloats;
inline constexpr Tag<int32_t> kInts;
inline constexpr Tag<uint32_t> kWords;

template <typename Lane>
inline constexpr int64_t kLanesOf = sizeof(Floats) / sizeof(Lane);
inline constexpr int64_t kLanes = kLanesOf<float>;
inline constexpr int kVectorRegisters = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 32 : 16;

constexpr int64_t divide_up(int64_t value, int64_t step) { return (value + step - 1) / step; }
constexpr int64_t round_up(int64_t value, int64_t step) { return divide_up(value, step) * step; }

template <typename Lane>
HWY_INLINE Vector<Lane> splat(Lane value) {
  return hn::Set(Tag<Lane>(), value);
}

template <typename Lane>
HWY_INLINE Vector<Lane> load(const Lane* from) {
  return hn::LoadU(Tag<Lane>(), from);
}

/// Stores the first `count` lanes, or all if there are fewer. It takes part vectors too.
template <typename V>
HWY_INLINE void store(V vector, hn::TFromV<V>* to, int64_t count = INT64_MAX) {
  const hn::DFromV<V> tag;
  constexpr int64_t kCount = hn::MaxLanes(hn::DFromV<V>());
  if (HWY_LIKELY(count >= kCount)) return hn::StoreU(vector, tag, to);
#if HWY_TARGET == HWY_AVX3
  hn::BlendedStore(vector, hn::FirstN(tag, count), tag, to);
#else
  hn::TFromV<V> lanes[kCount];
  hn::StoreU(vector, tag, lanes);
  std::memcpy(to, lanes, count * sizeof lanes[0]);
#endif
}

/// Fills `to[0…count)` with `vector_at(index)` for each index that starts a vector.
template <typename Lane, typename VectorAt>
HWY_INLINE void generate(Lane* to, int64_t count, VectorAt vector_at) {
  for (int64_t index = 0; index < count; index += kLanesOf<Lane>) store(vector_at(index), to + index, count - index);
}

#if HWY_TARGET == HWY_EMU128
// The compiler turns most emulated operations into SSE2. These let the rest be written in it.
HWY_INLINE __m128 sse2(Floats vector) { return __builtin_bit_cast(__m128, vector); }
HWY_INLINE __m128i sse2(Ints vector) { return __builtin_bit_cast(__m128i, vector); }
HWY_INLINE Floats emulated(__m128 raw) { return __builtin_bit_cast(Floats, raw); }
HWY_INLINE Ints emulated(__m128i raw) { return __builtin_bit_cast(Ints, raw); }
#endif

// Highway's Min and Max treat NaN and signed zeros differently on each target; these two do not.

/// a > b ? a : b, so a NaN on either side gives b.
HWY_INLINE Floats greater_of(Floats a, Floats b) {
#if HWY_TARGET == HWY_NEON
  return hn::IfThenElse(a > b, a, b);
#elif HWY_TARGET == HWY_EMU128
  return emulated(_mm_max_ps(sse2(a), sse2(b)));
#else
  return hn::Max(a, b);
#endif
}

/// a < b ? a : b, so a NaN on either side gives b.
HWY_INLINE Floats lesser_of(Floats a, Floats b) {
#if HWY_TARGET == HWY_NEON
  return hn::IfThenElse(a < b, a, b);
#elif HWY_TARGET == HWY_EMU128
  return emulated(_mm_min_ps(sse2(a), sse2(b)));
#else
  return hn::Min(a, b);
#endif
}

/// Adding this to a float within ±2²² rounds it to an integer, ties to even, which the sum's low bits then hold.
inline constexpr float kRoundingShift = 0x1.8p23F;

/// Ties to even. Only for values within ±2²².
HWY_INLINE Ints round_to_ints(Floats values) {
#if HWY_TARGET == HWY_AVX3
  return Ints{_mm512_cvtps_epi32(values.raw)};
#elif HWY_TARGET == HWY_AVX2
  return Ints{_mm256_cvtps_epi32(values.raw)};
#else
  const Floats shift = splat(kRoundingShift);
  return hn::BitCast(kInts, values + shift) - hn::BitCast(kInts, shift);
#endif
}

HWY_INLINE Floats to_floats(Ints values) { return hn::ConvertTo(kFloats, values); }

/// Lane i gives bit i.
HWY_INLINE uint32_t bits_of(FloatMask mask) {
#if HWY_TARGET == HWY_EMU128
  return _mm_movemask_ps(sse2(hn::VecFromMask(kFloats, mask)));
#else
  uint64_t bits = 0;
  hn::StoreMaskBits(kFloats, mask, reinterpret_cast<uint8_t*>(&bits));
  return static_cast<uint32_t>(bits);
#endif
}

/// Bit i gives lane i.
HWY_INLINE FloatMask mask_of(uint32_t bits) {
  const uint64_t wide = bits;
  return hn::LoadMaskBits(kFloats, reinterpret_cast<const uint8_t*>(&wide));
}

}  // namespace layerscope::cpu
