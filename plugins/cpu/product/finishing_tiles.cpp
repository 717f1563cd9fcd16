#include "product/finishing_tiles.h"

#include "product/pixel_writers.h"
#include "product/tile_loop.h"

namespace layerscope::cpu {

#if HWY_TARGET == HWY_AVX3

namespace {

constexpr int64_t kMostFinishingSteps = 128;
/// How far ahead of the tile its output and residual are fetched.
constexpr int64_t kRowsAhead = 16;

template <typename Sums, int kRows, typename Writer>
HWY_INLINE void finish_tile(const TileJob& job, int64_t first_row, const char*& prefetch, const Writer& writer) {
  constexpr int kPixels = std::min(kRows, Writer::kPixels);
  typename Sums::Sum sums[kRows][Writer::kVectors];
  sum_tile<Sums>(job, first_row, prefetch, sums);
#pragma GCC unroll 8
  for (int row = 0; row < kRows; row += kPixels) {
    writer.template write<kPixels>(
        first_row + row, [&](int pixel, int vector) { return hn::BitCast(kInts, sums[row + pixel][vector]); });
  }
}

template <typename Sums, template <typename, int> typename Writer, typename Channels, int kVectors>
HWY_FLATTEN void finish_tiles(const TileJob& shared_job, const Epilogue& epilogue, const Panel& panel,
                              const BlockTarget& shared_target) {
  constexpr int kRows = kVectors == 1 ? 8 : (kVectors == 2 ? 6 : 4);
  constexpr bool kTwoLines = std::is_same_v<Sums, Bf16PairSums> && kVectors > 2;
  const TileJob job = shared_job;
  const BlockTarget target = shared_target;
  const Writer<Channels, kVectors> writer(epilogue, panel.channel, panel.width, target);
  const char* prefetch = first_prefetch(job);
  int64_t row = 0;
  for (; job.rows - row >= kRows; row += kRows) {
#pragma GCC unroll 16
    for (int index = 0; index < kRows * (kTwoLines ? 2 : 1); ++index) {
      const int64_t ahead = (row + kRowsAhead + index % kRows) * target.pitch + index / kRows * LS_ALIGNMENT;
      __builtin_prefetch(target.output + ahead, 1);
      if constexpr (Channels::kHasResidual) __builtin_prefetch(target.residual + ahead);
    }
    finish_tile<Sums, kRows>(job, row, prefetch, writer);
  }
  if constexpr (kVectors <= 2) {
    for (; job.rows - row >= 2; row += 2) finish_tile<Sums, 2>(job, row, prefetch, writer);
  }
  for (; row < job.rows; ++row) finish_tile<Sums, 1>(job, row, prefetch, writer);
}

template <typename Sums, template <typename, int> typename Writer, typename Channels>
constexpr FinishingTiles kFinishingTiles{
    nullptr, finish_tiles<Sums, Writer, Channels, 1>, finish_tiles<Sums, Writer, Channels, 2>,
    finish_tiles<Sums, Writer, Channels, 3>, finish_tiles<Sums, Writer, Channels, 4>};

}  // namespace

FinishingTiles finishing_tiles(const Convolution& convolution, Arithmetic arithmetic) {
  const ls_element operand = operand_element(arithmetic);
  const int64_t steps = convolution.product.weights.columns * kit::element_bits(operand) / 32;
  if (!Epilogue::is_linear(convolution) || convolution.output.format.element != operand || steps > kMostFinishingSteps)
    return {};
  const bool adds = convolution.residual != nullptr;
  if (arithmetic == Arithmetic::Bf16Pairs) {
    return adds ? kFinishingTiles<Bf16PairSums, Bf16Writer, ChannelVector<false, true>>
                : kFinishingTiles<Bf16PairSums, Bf16Writer, ChannelVector<false, false>>;
  }
  if (arithmetic != Arithmetic::Bytes && arithmetic != Arithmetic::SmallBytes) return {};
  return adds ? kFinishingTiles<IntegerSums<dot_bytes>, ByteWriter, ChannelVector<true, true>>
              : kFinishingTiles<IntegerSums<dot_bytes>, ByteWriter, ChannelVector<true, false>>;
}

#else

// Sixteen registers cannot hold both a tile and an epilogue.
FinishingTiles finishing_tiles(const Convolution& /*convolution*/, Arithmetic /*arithmetic*/) { return {}; }

#endif

}  // namespace layerscope::cpu
