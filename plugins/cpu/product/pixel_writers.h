#pragma once

#include <array>

#include "product/channel_vector.h"

#define LAYERSCOPE_PACKS_BYTES (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2)

/// The ends of the epilogue that narrow several vectors at once, with instructions that Highway lacks. A writer takes
/// kVectors vectors of channels at up to kPixels pixels, and `sum_at(pixel, vector)` gives their sums.
namespace layerscope::cpu {

#if LAYERSCOPE_PACKS_BYTES

/// Narrows four vectors of code − zero to bytes. Saturating packs do it, and leave the lower bound to one comparison
/// of bytes. In the result, each 16 bytes hold four lanes of each vector in turn.
class BytePacker {
 public:
  using Four = std::array<Ints, 4>;

  BytePacker() = default;
  HWY_INLINE BytePacker(const Four& zeros, const Four& lowest)
      : front_zeros_(halves(zeros[0], zeros[1])), back_zeros_(halves(zeros[2], zeros[3])), lowest_(saturated(lowest)) {}

  HWY_INLINE Vector<uint8_t> operator()(const Four& steps) const { return hn::Max(saturated(steps), lowest_); }

  /// What the packer takes for a value. NaN ends up as the lowest code.
  template <typename Channels>
  HWY_INLINE static Ints steps_of(const Channels& channels, Floats value) {
    return round_to_ints(lesser_of(channels.high, value));
  }

  /// Puts the result's bytes in the order of the four vectors.
  HWY_INLINE static Vector<uint8_t> in_order(Vector<uint8_t> packed) {
#if HWY_TARGET == HWY_AVX3
    const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    return {_mm512_maskz_permutexvar_epi32(0xFFFF, order, packed.raw)};
#else
    return {_mm256_permutevar8x32_epi32(packed.raw, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
#endif
  }

 private:
  using Halves = Vector<int16_t>;
#if HWY_TARGET == HWY_AVX3
  HWY_INLINE static Halves halves(Ints a, Ints b) { return {_mm512_packs_epi32(a.raw, b.raw)}; }
  HWY_INLINE static Vector<uint8_t> bytes(Halves a, Halves b) { return {_mm512_packus_epi16(a.raw, b.raw)}; }
#else
  HWY_INLINE static Halves halves(Ints a, Ints b) { return {_mm256_packs_epi32(a.raw, b.raw)}; }
  HWY_INLINE static Vector<uint8_t> bytes(Halves a, Halves b) { return {_mm256_packus_epi16(a.raw, b.raw)}; }
#endif

  HWY_INLINE Vector<uint8_t> saturated(const Four& steps) const {
    return bytes(hn::SaturatedAdd(halves(steps[0], steps[1]), front_zeros_),
                 hn::SaturatedAdd(halves(steps[2], steps[3]), back_zeros_));
  }

  Halves front_zeros_;
  Halves back_zeros_;
  Vector<uint8_t> lowest_;
};

/// Stores `count` lanes of each of the first kUsed of kParts equal parts of a vector, `pitch` bytes apart.
template <int kParts, int kUsed, typename V>
HWY_INLINE void store_parts(V vector, uint8_t* to, int64_t pitch, int64_t count) {
  if constexpr (kParts == 1) {
    store(vector, reinterpret_cast<hn::TFromV<V>*>(to), count);
  } else {
    constexpr int kHalf = kParts / 2;
    store_parts<kHalf, std::min(kUsed, kHalf)>(hn::LowerHalf(vector), to, pitch, count);
    if constexpr (kUsed > kHalf) {
      store_parts<kHalf, kUsed - kHalf>(hn::UpperHalf(hn::Half<hn::DFromV<V>>(), vector), to + kHalf * pitch, pitch,
                                        count);
    }
  }
}

template <typename Channels, int kChannelVectors>
class ByteWriter {
 public:
  static constexpr int kVectors = kChannelVectors;
  static constexpr int kPixels = 4 / kVectors;

  HWY_INLINE ByteWriter(const Epilogue& epilogue, int64_t channel, int64_t width, const BlockTarget& target)
      : width_(width), target_(target) {
    BytePacker::Four zeros;
    BytePacker::Four lowest;
#pragma GCC unroll 4
    for (int slot = 0; slot < 4; ++slot) {
      const int vector = slot % kVectors;
      if (slot < kVectors) channels_[vector] = Channels(epilogue, channel + vector * kLanes);
      zeros[slot] = load(&epilogue.zero[channel + vector * kLanes]);
      lowest[slot] = BytePacker::steps_of(channels_[vector], channels_[vector].low);
    }
    packer_ = {zeros, lowest};
  }

  template <int kCount, typename SumAt>
  HWY_INLINE void write(int64_t first_pixel, SumAt sum_at) const {
    const int64_t start = first_pixel * target_.pitch;
    BytePacker::Four steps;
#pragma GCC unroll 4
    for (int slot = 0; slot < 4; ++slot) {
      const int pixel = slot / kVectors;
      const int vector = slot % kVectors;
      const uint8_t* residual = target_.residual + start + pixel * target_.pitch + vector * kLanes;
      steps[slot] = pixel < kCount ? BytePacker::steps_of(channels_[vector], channels_[vector].template value<LS_U8>(
                                                                                 sum_at(pixel, vector), residual))
                                   : steps[0];
    }
    store_parts<kPixels, kCount>(BytePacker::in_order(packer_(steps)), target_.output + start, target_.pitch, width_);
  }

 private:
  Channels channels_[kVectors];
  BytePacker packer_;
  int64_t width_;
  BlockTarget target_;
};

#endif
#if HWY_TARGET == HWY_AVX3

/// The nearest bf16 of `front` and then of `back`. Only where has_bf16_dot().
HWY_INLINE Vector<uint16_t> to_bf16_natively(Floats front, Floats back) {
  Vector<uint16_t> halves;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(halves.raw) : "v"(front.raw), "v"(back.raw));
  return halves;
}

template <typename Channels, int kChannelVectors>
class Bf16Writer {
 public:
  static constexpr int kVectors = kChannelVectors;
  static constexpr int kPixels = 1;

  HWY_INLINE Bf16Writer(const Epilogue& epilogue, int64_t channel, int64_t width, const BlockTarget& target)
      : width_(width), target_(target) {
#pragma GCC unroll 4
    for (int vector = 0; vector < kVectors; ++vector) channels_[vector] = Channels(epilogue, channel + vector * kLanes);
  }

  template <int kCount, typename SumAt>
  HWY_INLINE void write(int64_t pixel, SumAt sum_at) const {
    const auto place = [&](int vector) { return pixel * target_.pitch + vector * kLanes * int64_t{sizeof(uint16_t)}; };
    const auto value = [&](int vector) {
      return channels_[vector].bounded(
          channels_[vector].template value<LS_BF16>(sum_at(0, vector), target_.residual + place(vector)));
    };
#pragma GCC unroll 2
    for (int vector = 0; vector < kVectors; vector += 2) {
      auto* to = reinterpret_cast<uint16_t*>(target_.output + place(vector));
      const Floats front = value(vector);
      if (vector + 1 < kVectors) {
        store(to_bf16_natively(front, value(vector + 1)), to, width_ - vector * kLanes);
      } else {
        store(hn::LowerHalf(to_bf16_natively(front, front)), to, width_ - vector * kLanes);
      }
    }
  }

 private:
  Channels channels_[kVectors];
  int64_t width_;
  BlockTarget target_;
};

#endif

}  // namespace layerscope::cpu
