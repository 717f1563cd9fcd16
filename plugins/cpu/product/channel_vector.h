#pragma once

#include "base/elements.h"
#include "product/epilogue.h"

/// The pieces of the epilogue that its storing and its keeping loops share.
namespace layerscope::cpu {

/// The epilogue of one vector of channels, after the activation.
template <bool kIntegerSums, bool kResidual>
struct ChannelVector {
  static constexpr bool kHasResidual = kResidual;

  ChannelVector() = default;
  HWY_INLINE ChannelVector(const Epilogue& epilogue, int64_t channel)
      : multiplier(load(&epilogue.multiplier[channel])),
        offset(load(&epilogue.offset[channel])),
        residual_multiplier(kResidual ? load(&epilogue.residual_multiplier[channel]) : offset),
        residual_zero(kResidual ? load(&epilogue.residual_zero[channel]) : offset),
        residual_clear_bit(splat(epilogue.residual_clear_bit) * residual_multiplier),
        low(load(&epilogue.low[channel])),
        high(load(&epilogue.high[channel])) {}

  template <ls_element kElement>
  HWY_INLINE Floats value(const uint32_t* sums, const uint8_t* residual) const {
    const Ints bits = load(reinterpret_cast<const int32_t*>(sums));
    const Floats result = (kIntegerSums ? to_floats(bits) : hn::BitCast(kFloats, bits)) * multiplier + offset;
    if constexpr (!kResidual) {
      return result;
    } else if constexpr (kElement == LS_BIT) {
      return result + hn::IfThenElse(mask_of(load_bits(residual, 0)), residual_multiplier, residual_clear_bit);
    } else {
      const Floats stored = load_elements<kElement>(reinterpret_cast<const Stored<kElement>*>(residual));
      return result + (kElement == LS_U8 || kElement == LS_I16 ? stored - residual_zero : stored) * residual_multiplier;
    }
  }

  /// NaN stays NaN.
  HWY_INLINE Floats bounded(Floats value) const { return lesser_of(high, greater_of(low, value)); }
  /// NaN gives `low`.
  HWY_INLINE Floats saturated(Floats value) const { return lesser_of(greater_of(value, low), high); }

  Floats multiplier, offset, residual_multiplier, residual_zero, residual_clear_bit, low, high;
};

#if HWY_TARGET == HWY_AVX3

/// Narrows four vectors of code − zero to bytes at once. Saturating packs do it, and leave the lower bound to one
/// comparison of bytes. In the result, each 16 bytes hold four lanes of each vector in turn.
class BytePacker {
 public:
  using Four = std::array<Ints, 4>;

  HWY_INLINE BytePacker(const Four& zeros, const Four& lowest)
      : front_zeros_(_mm512_packs_epi32(zeros[0].raw, zeros[1].raw)),
        back_zeros_(_mm512_packs_epi32(zeros[2].raw, zeros[3].raw)),
        lowest_(saturated(lowest)) {}

  HWY_INLINE __m512i operator()(const Four& steps) const { return _mm512_max_epu8(saturated(steps), lowest_); }

  /// What the packer takes for a value. NaN ends up as the lowest code.
  template <typename Channels>
  HWY_INLINE static Ints steps_of(const Channels& channels, Floats value) {
    return round_to_ints(lesser_of(channels.high, value));
  }

 private:
  HWY_INLINE __m512i saturated(const Four& steps) const {
    return _mm512_packus_epi16(_mm512_adds_epi16(_mm512_packs_epi32(steps[0].raw, steps[1].raw), front_zeros_),
                               _mm512_adds_epi16(_mm512_packs_epi32(steps[2].raw, steps[3].raw), back_zeros_));
  }

  __m512i front_zeros_;
  __m512i back_zeros_;
  __m512i lowest_;
};

/// The nearest bf16 of `front` and then of `back`. Only where has_bf16_dot().
HWY_INLINE __m512i to_bf16_natively(Floats front, Floats back) {
  Ints halves;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(halves.raw) : "v"(front.raw), "v"(back.raw));
  return halves.raw;
}

#endif

}  // namespace layerscope::cpu
