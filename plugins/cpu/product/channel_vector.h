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
    return value<kElement>(load(reinterpret_cast<const int32_t*>(sums)), residual);
  }

  template <ls_element kElement>
  HWY_INLINE Floats value(Ints bits, const uint8_t* residual) const {
    // Float sums have a multiplier of 1 or an offset of 0, so fusing the two changes no bit.
    const Floats result = kIntegerSums ? to_floats(bits) * multiplier + offset
                                       : hn::MulAdd(hn::BitCast(kFloats, bits), multiplier, offset);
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

}  // namespace layerscope::cpu
