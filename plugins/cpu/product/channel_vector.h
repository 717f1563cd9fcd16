#pragma once

#include <layerscope/activations.h>

#include "base/elements.h"
#include "base/vector_math.h"
#include "product/finisher.h"

/// The pieces of the epilogue that its storing and its keeping loops share.
namespace layerscope::cpu {

/// The epilogue of one vector of channels, up to the bounds.
template <bool kIntegerSums, ls_activation_kind kActivation, bool kResidual>
struct ChannelVector {
  static constexpr bool kHasResidual = kResidual;
  static constexpr bool kHasIntegerSums = kIntegerSums;

  ChannelVector() = default;
  HWY_INLINE ChannelVector(const EpilogueTables& tables, int64_t channel)
      : multiplier(load(&tables.multiplier[channel])),
        offset(load(&tables.offset[channel])),
        residual_multiplier(load(&tables.residual_multiplier[channel])),
        residual_zero(load(&tables.residual_zero[channel])),
        output_multiplier(load(&tables.output_multiplier[channel])),
        low(load(&tables.low[channel])),
        high(load(&tables.high[channel])) {}

  template <ls_element kElement>
  HWY_INLINE Floats value(const uint32_t* sums, const uint8_t* residual) const {
    const Ints bits = load(reinterpret_cast<const int32_t*>(sums));
    Floats result = (kIntegerSums ? to_floats(bits) : hn::BitCast(kFloats, bits)) * multiplier + offset;
    if constexpr (kResidual && kElement != LS_BIT) {
      const Floats stored = load_elements<kElement>(reinterpret_cast<const Stored<kElement>*>(residual));
      result += kElement == LS_U8 || kElement == LS_I16 ? (stored - residual_zero) * residual_multiplier
                                                        : stored * residual_multiplier;
    }
    if constexpr (kActivation != LS_IDENTITY)
      result = kit::Activator<kActivation, VectorMath>()(result) * output_multiplier;
    return result;
  }

  /// NaN stays NaN.
  HWY_INLINE Floats bounded(Floats value) const { return lesser_of(high, greater_of(low, value)); }
  /// Whether the value's sign is +1.
  HWY_INLINE FloatMask is_positive(Floats value) const { return bounded(value) >= hn::Zero(kFloats); }
  /// NaN gives `low`.
  HWY_INLINE Floats saturated(Floats value) const { return lesser_of(greater_of(value, low), high); }

  Floats multiplier, offset, residual_multiplier, residual_zero, output_multiplier, low, high;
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

template <typename Function, bool kIntegerSums, typename Pick>
Function pick_for_activation(const Convolution& convolution, Pick pick) {
  const ls_epilogue& epilogue = convolution.epilogue;
  if (epilogue.activation.kind == LS_IDENTITY) {
    if (convolution.residual == nullptr) return pick(ChannelVector<kIntegerSums, LS_IDENTITY, false>());
    const bool alike = convolution.residual->format.element == convolution.output.format.element;
    return alike ? pick(ChannelVector<kIntegerSums, LS_IDENTITY, true>()) : nullptr;
  }
  if (convolution.residual != nullptr) return nullptr;
  if (epilogue.activation.kind == LS_HARD_SWISH) return pick(ChannelVector<kIntegerSums, LS_HARD_SWISH, false>());
  return epilogue.activation.kind == LS_SILU ? pick(ChannelVector<kIntegerSums, LS_SILU, false>()) : nullptr;
}

/// `pick(channels)` for the ChannelVector that fits the layer; null if none does.
template <typename Function, typename Pick>
Function pick_loop(const Convolution& convolution, bool integer_sums, Pick pick) {
  if (convolution.epilogue.activation.kind == LS_IDENTITY && convolution.epilogue.output_multiplier != nullptr)
    return nullptr;
  return integer_sums ? pick_for_activation<Function, true>(convolution, pick)
                      : pick_for_activation<Function, false>(convolution, pick);
}

}  // namespace layerscope::cpu
