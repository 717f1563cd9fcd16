#include "product/finish_loops.h"

#include "product/channel_vector.h"

namespace layerscope::cpu {
namespace {

/// Runs `write(channels, value, pointer, count, channel)` down each vector of channels.
template <typename Channels, ls_element kElement, typename Write>
HWY_INLINE void for_each_vector(const Epilogue& epilogue, const SumBlock block, const BlockTarget target, Write write) {
  for (int64_t first = 0; first < block.width; first += kLanes) {
    const Channels channels(epilogue, block.channel + first);
    const Ints zero = load(&epilogue.zero[block.channel + first]);
    const uint32_t* sums = block.sums + first;
    int64_t at = first * int64_t{sizeof(Stored<kElement>)};
    for (int64_t pixel = 0; pixel < block.pixels; ++pixel, sums += block.pitch, at += target.pitch) {
      write(channels, zero, channels.template value<kElement>(sums, target.residual + at),
            reinterpret_cast<Stored<kElement>*>(target.output + at), block.width - first);
    }
  }
}

template <typename Channels, ls_element kElement>
void store_elements(const Epilogue& epilogue, const SumBlock& block, const BlockTarget& target) {
  for_each_vector<Channels, kElement>(
      epilogue, block, target,
      [](const Channels& channels, Ints zero, Floats value, Stored<kElement>* to, int64_t count) {
        if constexpr (kElement == LS_U8 || kElement == LS_I16) {
          store_narrowed(round_to_ints(channels.saturated(value)) + zero, to, count);
        } else {
          store_floats<kElement>(channels.bounded(value), to, count);
        }
      });
}

/// Only for vectors of whole bytes.
template <typename Channels>
void store_bits(const Epilogue& epilogue, const SumBlock& shared_block, const BlockTarget& shared_target) {
  const SumBlock block = shared_block;
  const BlockTarget target = shared_target;
  constexpr int64_t kBytes = std::max<int64_t>(kLanes / 8, 1);
  for (int64_t first = 0; first < block.width; first += kLanes) {
    const Channels channels(epilogue, block.channel + first);
    // Nothing reaches NaN, so lanes past the last channel stay clear.
    const Floats threshold = hn::IfThenElse(hn::FirstN(kFloats, std::min(kLanes, block.width - first)),
                                            load(&epilogue.threshold[block.channel + first]), hn::NaN(kFloats));
    const uint32_t* sums = block.sums + first;
    for (int64_t pixel = 0, at = first / 8; pixel < block.pixels; ++pixel, sums += block.pitch, at += target.pitch) {
      const uint32_t bits = bits_of(channels.template value<LS_BIT>(sums, target.residual + at) >= threshold);
      std::memcpy(target.output + at, &bits, kBytes);
    }
  }
  if (block.channel + block.width < epilogue.threshold.size()) return;
  for (int64_t filling = block.pitch / 8; filling < target.bytes_to_row_end; filling += kBytes) {
    for (int64_t pixel = 0; pixel < block.pixels; ++pixel)
      std::memset(target.output + pixel * target.pitch + filling, 0, kBytes);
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
void pack_bytes(const Epilogue& epilogue, const SumBlock block, const BlockTarget target) {
  constexpr int kPixels = 4 / kVectors;
  Channels channels[kVectors];
  BytePacker::Four zeros;
  BytePacker::Four lowest;
#pragma GCC unroll 4
  for (int slot = 0; slot < 4; ++slot) {
    const int vector = slot % kVectors;
    if (slot < kVectors) channels[vector] = Channels(epilogue, block.channel + vector * kLanes);
    zeros[slot] = load(&epilogue.zero[block.channel + vector * kLanes]);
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
void store_native_bf16(const Epilogue& epilogue, const SumBlock& block, const BlockTarget& target) {
  for_each_vector<Channels, LS_BF16>(
      epilogue, block, target, [](const Channels& channels, Ints /*zero*/, Floats value, uint16_t* to, int64_t count) {
        hn::Vec256<uint16_t> halves;
        asm("vcvtneps2bf16 %1, %0" : "=v"(halves.raw) : "v"(channels.bounded(value).raw));
        store(halves, to, count);
      });
}

template <typename Channels>
void store_bytes(const Epilogue& epilogue, const SumBlock& block, const BlockTarget& target) {
  if (block.width > 3 * kLanes) return pack_bytes<Channels, 4>(epilogue, block, target);
  if (block.width > 2 * kLanes) return pack_bytes<Channels, 3>(epilogue, block, target);
  if (block.width > kLanes) return pack_bytes<Channels, 2>(epilogue, block, target);
  pack_bytes<Channels, 1>(epilogue, block, target);
}

#else

template <typename Channels>
constexpr FinishFunction store_bytes = store_elements<Channels, LS_U8>;

#endif

template <typename Channels>
FinishFunction storing_loop_of(const Convolution& convolution) {
  const ls_element element = convolution.output.format.element;
  if (element == LS_F32) return store_elements<Channels, LS_F32>;
#if HWY_TARGET == HWY_AVX3
  if (element == LS_BF16 && has_bf16_dot()) return store_native_bf16<Channels>;
#endif
  if (element == LS_BF16) return store_elements<Channels, LS_BF16>;
  if (element == LS_F16) return store_elements<Channels, LS_F16>;
  if (element == LS_I16) return store_elements<Channels, LS_I16>;
  if (element == LS_U8) return store_bytes<Channels>;
  const int64_t per_group = convolution.outputs / convolution.groups;
  const bool whole_vectors = convolution.groups == 1 || per_group % kLanes == 0 || convolution.in_slices;
  return kLanes >= 8 && whole_vectors ? store_bits<Channels> : nullptr;
}

}  // namespace

FinishFunction storing_loop(const Convolution& convolution, bool integer_sums) {
  if (convolution.residual == nullptr) {
    return (integer_sums ? storing_loop_of<ChannelVector<true, false>>
                         : storing_loop_of<ChannelVector<false, false>>)(convolution);
  }
  if (convolution.residual->format.element != convolution.output.format.element ||
      convolution.epilogue.activation.kind != LS_IDENTITY || convolution.epilogue.output_multiplier != nullptr) {
    return nullptr;
  }
  return (integer_sums ? storing_loop_of<ChannelVector<true, true>>
                       : storing_loop_of<ChannelVector<false, true>>)(convolution);
}

}  // namespace layerscope::cpu
