#include "product/finish_loops.h"

#include <layerscope/activations.h>

#include "base/elements.h"
#include "base/vector_math.h"

namespace layerscope::cpu {
namespace {

/// The epilogue of one vector of channels, up to the bounds.
template <bool kIntegerSums, ls_activation_kind kActivation, bool kResidual>
struct ChannelVector {
  static constexpr bool kHasResidual = kResidual;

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
  /// NaN gives `low`.
  HWY_INLINE Floats saturated(Floats value) const { return lesser_of(greater_of(value, low), high); }

  Floats multiplier, offset, residual_multiplier, residual_zero, output_multiplier, low, high;
};

/// Runs `write(channels, value, pointer, count, channel)` down each vector of channels.
template <typename Channels, ls_element kElement, typename Write>
HWY_INLINE void for_each_vector(const EpilogueTables& tables, const SumBlock block, const BlockTarget target,
                                Write write) {
  for (int64_t first = 0; first < block.width; first += kLanes) {
    const Channels channels(tables, block.channel + first);
    const Ints zero = load(&tables.zero[block.channel + first]);
    const uint32_t* sums = block.sums + first;
    int64_t at = first * int64_t{sizeof(Stored<kElement>)};
    for (int64_t pixel = 0; pixel < block.pixels; ++pixel, sums += block.pitch, at += target.pitch) {
      write(channels, zero, channels.template value<kElement>(sums, target.residual + at),
            reinterpret_cast<Stored<kElement>*>(target.output + at), block.width - first);
    }
  }
}

template <typename Channels, ls_element kElement>
void store_elements(const EpilogueTables& tables, const SumBlock& block, const BlockTarget& target) {
  for_each_vector<Channels, kElement>(
      tables, block, target,
      [](const Channels& channels, Ints zero, Floats value, Stored<kElement>* to, int64_t count) {
        if constexpr (kElement == LS_U8 || kElement == LS_I16) {
          store_narrowed(round_to_ints(channels.saturated(value)) + zero, to, count);
        } else {
          store_floats<kElement>(channels.bounded(value), to, count);
        }
      });
}

template <typename Channels, ls_element kElement>
void keep_elements(const EpilogueTables& tables, const SumBlock& block, const BlockTarget& target) {
  for_each_vector<Channels, LS_F32>(
      tables, block, target, [](const Channels& channels, Ints /*zero*/, Floats value, float* to, int64_t /*count*/) {
        if constexpr (kElement == LS_F32) {
          store(channels.bounded(value), to);
        } else if constexpr (kElement == LS_BF16) {
          store(round_to_bf16(channels.bounded(value)), to);
        } else {
          store(hn::Round(channels.saturated(value)), to);
        }
      });
}

/// Comparing with zero after the multiplication is the threshold that batch norm and sign fold into.
template <typename Channels>
void store_signs(const EpilogueTables& tables, const SumBlock& block, const BlockTarget& target) {
  for (int64_t first = 0; first < block.width; first += kLanes) {
    const Channels channels(tables, block.channel + first);
    for (int64_t pixel = 0; pixel < block.pixels; ++pixel) {
      const Floats value = channels.template value<LS_BIT>(block.sums + pixel * block.pitch + first, nullptr);
      const uint32_t bits = bits_of(channels.bounded(value) >= hn::Zero(kFloats));
      std::memcpy(target.output + pixel * target.pitch + first / 8, &bits, kLanes / 8);
    }
  }
}

#if HWY_TARGET == HWY_AVX3

/// Saturating packs narrow up to four vectors at once, and leave the lower bound to one comparison of bytes.
template <typename Channels, int kVectors>
void pack_bytes(const EpilogueTables& tables, const SumBlock block, const BlockTarget target) {
  Channels channels[kVectors];
  Ints zeros[kVectors];
#pragma GCC unroll 4
  for (int vector = 0; vector < kVectors; ++vector) {
    channels[vector] = Channels(tables, block.channel + vector * kLanes);
    zeros[vector] = load(&tables.zero[block.channel + vector * kLanes]);
  }
  const __m512i lowest = load(&tables.lowest_byte[block.channel]).raw;
  const __m512i in_order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  const __mmask64 used = ~uint64_t{0} >> (64 - block.width);
  const uint32_t* sums = block.sums;
  for (int64_t pixel = 0, at = 0; pixel < block.pixels; ++pixel, sums += block.pitch, at += target.pitch) {
    __m512i codes[kVectors];
#pragma GCC unroll 4
    for (int vector = 0; vector < kVectors; ++vector) {
      const Floats value =
          channels[vector].template value<LS_U8>(sums + vector * kLanes, target.residual + at + vector * kLanes);
      codes[vector] = (round_to_ints(lesser_of(channels[vector].high, value)) + zeros[vector]).raw;
    }
    const __m512i front = _mm512_packs_epi32(codes[0], codes[kVectors > 1 ? 1 : 0]);
    const __m512i back = kVectors > 2 ? _mm512_packs_epi32(codes[kVectors > 2 ? 2 : 0], codes[kVectors - 1]) : front;
    const __m512i bytes = _mm512_maskz_permutexvar_epi32(0xFFFF, in_order, _mm512_packus_epi16(front, back));
    const __m512i bounded = _mm512_max_epu8(bytes, lowest);
    if constexpr (kVectors > 2) {
      _mm512_mask_storeu_epi8(target.output + at, used, bounded);
    } else {
      _mm256_mask_storeu_epi8(target.output + at, static_cast<__mmask32>(used),
                              hn::LowerHalf(Vector<uint8_t>{bounded}).raw);
    }
  }
}

template <typename Channels>
void store_bytes(const EpilogueTables& tables, const SumBlock& block, const BlockTarget& target) {
  if (block.width > 3 * kLanes) return pack_bytes<Channels, 4>(tables, block, target);
  if (block.width > 2 * kLanes) return pack_bytes<Channels, 3>(tables, block, target);
  if (block.width > kLanes) return pack_bytes<Channels, 2>(tables, block, target);
  pack_bytes<Channels, 1>(tables, block, target);
}

#else

template <typename Channels>
constexpr FinishFunction store_bytes = store_elements<Channels, LS_U8>;

#endif

template <bool kIntegerSums, typename Pick>
FinishFunction pick_for_activation(const Convolution& convolution, Pick pick) {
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

template <typename Pick>
FinishFunction pick_loop(const Convolution& convolution, bool integer_sums, Pick pick) {
  if (convolution.epilogue.activation.kind == LS_IDENTITY && convolution.epilogue.output_multiplier != nullptr)
    return nullptr;
  return integer_sums ? pick_for_activation<true>(convolution, pick) : pick_for_activation<false>(convolution, pick);
}

}  // namespace

FinishFunction storing_loop(const Convolution& convolution, bool integer_sums) {
  const ls_format& output = convolution.output.format;
  const bool whole_words = kLanes >= 8 && convolution.outputs / convolution.groups % 32 == 0;
  return pick_loop(convolution, integer_sums, [&]<typename Channels>(Channels /*kind*/) -> FinishFunction {
    if (output.element == LS_F32) return store_elements<Channels, LS_F32>;
    if (output.element == LS_BF16) return store_elements<Channels, LS_BF16>;
    if (output.element == LS_F16) return store_elements<Channels, LS_F16>;
    if (output.element == LS_I16) return store_elements<Channels, LS_I16>;
    if (output.element == LS_U8) return store_bytes<Channels>;
    return kit::is_sign(output) && whole_words && !Channels::kHasResidual ? store_signs<Channels> : nullptr;
  });
}

FinishFunction keeping_loop(const Convolution& convolution, bool integer_sums) {
  const ls_element output = convolution.output.format.element;
  return pick_loop(convolution, integer_sums, [&]<typename Channels>(Channels /*kind*/) -> FinishFunction {
    if constexpr (!Channels::kHasResidual) {
      if (output == LS_F32) return keep_elements<Channels, LS_F32>;
      if (output == LS_BF16) return keep_elements<Channels, LS_BF16>;
      if (output == LS_U8 || output == LS_I16) return keep_elements<Channels, LS_U8>;
    }
    return nullptr;
  });
}

}  // namespace layerscope::cpu
