#include "product/finish_loops.h"

#include "product/channel_vector.h"

namespace layerscope::cpu {
namespace {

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

/// Comparing with zero after the multiplication is the threshold that batch norm and sign fold into.
template <typename Channels>
void store_signs(const EpilogueTables& tables, const SumBlock& block, const BlockTarget& target) {
  for (int64_t first = 0; first < block.width; first += kLanes) {
    const Channels channels(tables, block.channel + first);
    for (int64_t pixel = 0; pixel < block.pixels; ++pixel) {
      const Floats value = channels.template value<LS_BIT>(block.sums + pixel * block.pitch + first, nullptr);
      const uint32_t bits = bits_of(channels.is_positive(value));
      std::memcpy(target.output + pixel * target.pitch + first / 8, &bits, kLanes / 8);
    }
  }
}

#if HWY_TARGET == HWY_AVX3

/// Writes part `kPart` of a vector that is cut into `kParts`.
template <int kParts, int kPart>
HWY_INLINE void store_part(__m512i bytes, __mmask64 used, uint8_t* to) {
  if constexpr (kParts == 1) {
    _mm512_mask_storeu_epi8(to, used, bytes);
  } else if constexpr (kParts == 2) {
    _mm256_mask_storeu_epi8(to, static_cast<__mmask32>(used), _mm512_maskz_extracti64x4_epi64(0xF, bytes, kPart));
  } else {
    _mm_mask_storeu_epi8(to, static_cast<__mmask16>(used), _mm512_maskz_extracti32x4_epi32(0xF, bytes, kPart));
  }
}

/// Narrow blocks fill the packer with several pixels.
template <typename Channels, int kVectors>
void pack_bytes(const EpilogueTables& tables, const SumBlock block, const BlockTarget target) {
  constexpr int kPixels = 4 / kVectors;
  Channels channels[kVectors];
  BytePacker::Four zeros;
  BytePacker::Four lowest;
#pragma GCC unroll 4
  for (int slot = 0; slot < 4; ++slot) {
    const int vector = slot % kVectors;
    if (slot < kVectors) channels[vector] = Channels(tables, block.channel + vector * kLanes);
    zeros[slot] = load(&tables.zero[block.channel + vector * kLanes]);
    lowest[slot] = BytePacker::steps_of(channels[vector], channels[vector].low);
  }
  const BytePacker packer(zeros, lowest);
  const __m512i in_order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  const __mmask64 used = ~uint64_t{0} >> (64 - block.width);
  // With `step` 0, every slot holds the same pixel.
  const auto write = [&](int64_t pixel, int64_t step) __attribute__((always_inline)) {
    BytePacker::Four steps;
#pragma GCC unroll 4
    for (int slot = 0; slot < 4; ++slot) {
      const int vector = slot % kVectors;
      const int64_t own = pixel + slot / kVectors % kPixels * step;
      steps[slot] = BytePacker::steps_of(channels[vector], channels[vector].template value<LS_U8>(
                                                               block.sums + own * block.pitch + vector * kLanes,
                                                               target.residual + own * target.pitch + vector * kLanes));
    }
    const __m512i bytes = _mm512_maskz_permutexvar_epi32(0xFFFF, in_order, packer(steps));
    uint8_t* to = target.output + pixel * target.pitch;
    store_part<kPixels, 0>(bytes, used, to);
    if constexpr (kPixels > 1) store_part<kPixels, 1>(bytes, used, to + step * target.pitch);
    if constexpr (kPixels > 2) store_part<kPixels, 2>(bytes, used, to + 2 * step * target.pitch);
    if constexpr (kPixels > 2) store_part<kPixels, 3>(bytes, used, to + 3 * step * target.pitch);
  };
  int64_t pixel = 0;
  for (; pixel + kPixels <= block.pixels; pixel += kPixels) write(pixel, 1);
  if constexpr (kPixels > 1) {
    for (; pixel < block.pixels; ++pixel) write(pixel, 0);
  }
}

template <typename Channels>
void store_native_bf16(const EpilogueTables& tables, const SumBlock& block, const BlockTarget& target) {
  for_each_vector<Channels, LS_BF16>(
      tables, block, target, [](const Channels& channels, Ints /*zero*/, Floats value, uint16_t* to, int64_t count) {
        hn::Vec256<uint16_t> halves;
        asm("vcvtneps2bf16 %1, %0" : "=v"(halves.raw) : "v"(channels.bounded(value).raw));
        store(halves, to, count);
      });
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

}  // namespace

FinishFunction storing_loop(const Convolution& convolution, bool integer_sums) {
  const ls_format& output = convolution.output.format;
  const bool whole_words = kLanes >= 8 && convolution.outputs / convolution.groups % 32 == 0;
  return pick_loop<FinishFunction>(
      convolution, integer_sums, [&]<typename Channels>(Channels /*kind*/) -> FinishFunction {
        if (output.element == LS_F32) return store_elements<Channels, LS_F32>;
#if HWY_TARGET == HWY_AVX3
        if (output.element == LS_BF16 && has_bf16_dot()) return store_native_bf16<Channels>;
#endif
        if (output.element == LS_BF16) return store_elements<Channels, LS_BF16>;
        if (output.element == LS_F16) return store_elements<Channels, LS_F16>;
        if (output.element == LS_I16) return store_elements<Channels, LS_I16>;
        if (output.element == LS_U8) return store_bytes<Channels>;
        return kit::is_sign(output) && whole_words && !Channels::kHasResidual ? store_signs<Channels> : nullptr;
      });
}

}  // namespace layerscope::cpu
