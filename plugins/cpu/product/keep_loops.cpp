#include "product/keep_loops.h"

#include <layerscope/activations.h>

#include "base/interleaved.h"
#include "product/pixel_writers.h"
#include "product/tile_loop.h"

namespace layerscope::cpu {
namespace {

// A word maker turns each value into a lane, in which 0 is padding, and kRows lanes into a word.

template <ls_element kElement>
struct FloatWords {
  static constexpr int kRows = 1;
  template <typename Channels>
  HWY_INLINE FloatWords(const Channels& /*channels*/, const Epilogue& /*epilogue*/, int64_t /*channel*/,
                        int64_t /*rows*/) {}

  template <typename Channels>
  HWY_INLINE static Ints lane(const Channels& channels, Floats value) {
    if constexpr (kElement == LS_F32) return hn::BitCast(kInts, channels.bounded(value));
    if constexpr (kElement == LS_BF16) return hn::BitCast(kInts, round_to_bf16(channels.bounded(value)));
    return hn::BitCast(kInts, hn::Round(channels.saturated(value)));
  }
  HWY_INLINE Ints operator()(const std::array<Ints, 1>& lanes) const { return lanes[0]; }
};

template <int kClear>
struct FloatBitWords : FloatWords<LS_F32> {
  template <typename Channels>
  HWY_INLINE FloatBitWords(const Channels& channels, const Epilogue& epilogue, int64_t channel, int64_t rows)
      : FloatWords(channels, epilogue, channel, rows), threshold(load(&epilogue.threshold[channel])) {}

  template <typename Channels>
  HWY_INLINE Ints lane(const Channels& /*channels*/, Floats value) const {
    return hn::BitCast(kInts, hn::IfThenElse(value >= threshold, splat(1.0F), splat<float>(kClear)));
  }

  Floats threshold;
};

struct PairWords {
  static constexpr int kRows = 2;
  template <typename Channels>
  HWY_INLINE PairWords(const Channels& /*channels*/, const Epilogue& epilogue, int64_t channel, int64_t /*rows*/)
      : zeros(halves(load(&epilogue.zero[channel]), load(&epilogue.zero[channel]))) {}

  template <typename Channels>
  HWY_INLINE static Ints lane(const Channels& channels, Floats value) {
    return round_to_ints(channels.saturated(value));
  }
  HWY_INLINE Ints operator()(const std::array<Ints, 2>& lanes) const {
    return hn::BitCast(kInts, halves(lanes[0], lanes[1]) + zeros);
  }
  HWY_INLINE static Vector<int16_t> halves(Ints low, Ints high) {
    return hn::BitCast(Tag<int16_t>(), hn::OrAnd(hn::ShiftLeft<16>(high), low, splat(0xFFFF)));
  }

  Vector<int16_t> zeros;
};

#if HWY_TARGET == HWY_AVX3

struct Bf16Words : FloatWords<LS_F32> {
  static constexpr int kRows = 2;
  using FloatWords::FloatWords;

  HWY_INLINE Ints operator()(const std::array<Ints, 2>& lanes) const {
    const Ints lane = hn::Iota(kInts, 0);
    const Ints alternating = lane + hn::ShiftLeft<16>(lane + splat<int32_t>(kLanes));
    return Ints{_mm512_permutexvar_epi16(
        alternating.raw, to_bf16_natively(hn::BitCast(kFloats, lanes[0]), hn::BitCast(kFloats, lanes[1])).raw)};
  }
};

struct ByteWords {
  static constexpr int kRows = 4;
  template <typename Channels>
  HWY_INLINE ByteWords(const Channels& channels, const Epilogue& epilogue, int64_t channel, int64_t rows)
      : packer(in_rows(load(&epilogue.zero[channel]), kRows), in_rows(lane(channels, channels.low), rows)) {}

  template <typename Channels>
  HWY_INLINE static Ints lane(const Channels& channels, Floats value) {
    return BytePacker::steps_of(channels, value);
  }
  HWY_INLINE Ints operator()(const BytePacker::Four& lanes) const {
    return Ints{
        _mm512_shuffle_epi8(packer(lanes).raw, _mm512_set4_epi32(0x0F0B0703, 0x0E0A0602, 0x0D090501, 0x0C080400))};
  }
  HWY_INLINE static BytePacker::Four in_rows(Ints lanes, int64_t rows) {
    const Ints padding = hn::Zero(kInts);
    return {lanes, rows > 1 ? lanes : padding, rows > 2 ? lanes : padding, rows > 3 ? lanes : padding};
  }

  BytePacker packer;
};

/// A clear bit becomes the byte 0. A set bit becomes 1, or among signs 2, with padding at 1.
template <int kSet>
struct BitWords {
  static constexpr int kRows = 4;
  template <typename Channels>
  HWY_INLINE BitWords(const Channels& /*channels*/, const Epilogue& epilogue, int64_t channel, int64_t rows)
      : threshold(load(&epilogue.threshold[channel])),
        padding(splat(static_cast<int32_t>((kSet - 1) * 0x01010101ULL << (8 * rows)))) {}

  template <typename Channels>
  HWY_INLINE Ints lane(const Channels& /*channels*/, Floats value) const {
    return hn::VecFromMask(kInts, hn::RebindMask(kInts, value >= threshold));
  }
  HWY_INLINE Ints operator()(const std::array<Ints, 4>& lanes) const {
    Ints word = padding;
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) word = hn::OrAnd(word, lanes[row], splat(kSet << (8 * row)));
    return word;
  }

  Floats threshold;
  Ints padding;
};

#endif

template <typename Channels, typename Maker>
void keep_words(const Epilogue& epilogue, const KeptBlock& shared_block) {
  const KeptBlock block = shared_block;
  const int64_t pitch = block.vectors * kLanes;
  for (int64_t first = 0; first < pitch; first += kLanes) {
    const Channels channels(epilogue, block.channel + first);
    const Maker make_word(channels, epilogue, block.channel + first, block.rows);
    const uint32_t* sums = block.sums + first;
    for (int64_t column = 0; column < block.columns; ++column, sums += block.rows * pitch) {
      std::array<Ints, Maker::kRows> lanes;
#pragma GCC unroll 4
      for (int row = 0; row < Maker::kRows; ++row) {
        lanes[row] = row == 0 || HWY_LIKELY(row < block.rows)
                         ? make_word.lane(channels, channels.template value<LS_F32>(sums + row * pitch, nullptr))
                         : hn::Zero(kInts);
      }
      store(hn::BitCast(kWords, make_word(lanes)), block.line + column * kSlice + first);
    }
  }
}

#if HWY_TARGET == HWY_AVX3

/// A tile is a word: four rows of one column.
template <ls_activation_kind kActivation>
HWY_FLATTEN void expand_to_byte_words(const TileJob& shared_job, const Epilogue& epilogue, int64_t channel) {
  constexpr bool kLinear = kActivation == LS_IDENTITY;
  using Channels = ChannelVector<kLinear, false>;
  constexpr int kVectors = kSliceVectors;
  const TileJob job = shared_job;
  const char* prefetch = first_prefetch(job);
  const std::array<Channels, 2> channels{{{epilogue, channel}, {epilogue, channel + kLanes}}};
  const std::array<ByteWords, 2> makers{{{channels[0], epilogue, channel, ByteWords::kRows},
                                         {channels[1], epilogue, channel + kLanes, ByteWords::kRows}}};
  const float* multipliers = kLinear ? nullptr : &epilogue.first_multiplier[channel];
  const float* offsets = kLinear ? nullptr : &epilogue.first_offset[channel];
  uint32_t* line = job.sums;
  for (int64_t row = 0; row < job.rows; row += ByteWords::kRows, line += kSlice) {
    Ints sums[ByteWords::kRows][kVectors];
    sum_tile<IntegerSums<dot_bytes>>(job, row, prefetch, sums);
#pragma GCC unroll 2
    for (int vector = 0; vector < kVectors; ++vector) {
      Interleaved<Ints> column{{sums[0][vector], sums[1][vector], sums[2][vector], sums[3][vector]}};
      if constexpr (!kLinear) {
        const auto scaled = [&](Ints sum) {
          return to_floats(sum) * load(multipliers + vector * kLanes) + load(offsets + vector * kLanes);
        };
        column = for_parts([](Floats value) { return hn::BitCast(kInts, value); },
                           kit::Activator<kActivation, InterleavedMath>()(for_parts(scaled, column)));
      }
      const auto lane = [&](int within) {
        return ByteWords::lane(channels[vector], channels[vector].template value<LS_U8>(column.parts[within], nullptr));
      };
      store(hn::BitCast(kWords, makers[vector]({lane(0), lane(1), lane(2), lane(3)})), line + vector * kLanes);
    }
  }
}

#endif

template <typename Channels>
KeepFunction keeping_loop_of(const ls_format& output, Arithmetic reader) {
  const bool codes = output.element == LS_U8 || output.element == LS_I16;
#if HWY_TARGET == HWY_AVX3
  if (reader == Arithmetic::Bf16Pairs) return keep_words<Channels, Bf16Words>;
  if (reader == Arithmetic::Bytes && codes) return keep_words<Channels, ByteWords>;
  if (reader == Arithmetic::Bytes)
    return kit::is_sign(output) ? keep_words<Channels, BitWords<2>> : keep_words<Channels, BitWords<1>>;
#endif
  if (reader == Arithmetic::Pairs && codes) return keep_words<Channels, PairWords>;
  if (reader != Arithmetic::Float) return nullptr;
  if (output.element == LS_F32) return keep_words<Channels, FloatWords<LS_F32>>;
  if (output.element == LS_BF16) return keep_words<Channels, FloatWords<LS_BF16>>;
  if (output.element == LS_BIT)
    return kit::is_sign(output) ? keep_words<Channels, FloatBitWords<-1>> : keep_words<Channels, FloatBitWords<0>>;
  return codes ? keep_words<Channels, FloatWords<LS_U8>> : nullptr;
}

}  // namespace

KeepFunction keeping_loop(const Convolution& convolution, bool integer_sums, DepthwiseForm reader) {
  if (convolution.residual != nullptr) return nullptr;
  const auto loop_of =
      integer_sums ? keeping_loop_of<ChannelVector<true, false>> : keeping_loop_of<ChannelVector<false, false>>;
  return loop_of(convolution.output.format, reader.arithmetic);
}

ExpandFunction expanding_loop([[maybe_unused]] const Convolution& convolution, [[maybe_unused]] Arithmetic arithmetic,
                              [[maybe_unused]] DepthwiseForm reader) {
#if HWY_TARGET == HWY_AVX3
  const bool bytes = arithmetic == Arithmetic::Bytes || arithmetic == Arithmetic::SmallBytes;
  if (bytes && reader.arithmetic == Arithmetic::Bytes && convolution.output.format.element == LS_U8) {
    const ls_activation_kind activation = convolution.epilogue.activation.kind;
    if (Epilogue::is_linear(convolution)) return expand_to_byte_words<LS_IDENTITY>;
    if (activation == LS_HARD_SWISH) return expand_to_byte_words<LS_HARD_SWISH>;
    if (activation == LS_COARSE_SILU) return expand_to_byte_words<LS_COARSE_SILU>;
  }
#endif
  return nullptr;
}

}  // namespace layerscope::cpu
