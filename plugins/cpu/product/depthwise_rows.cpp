#include "product/depthwise_rows.h"

#include "product/word_sums.h"

namespace layerscope::cpu {
namespace {

HWY_INLINE Ints load_words(const uint32_t* from) { return load(reinterpret_cast<const int32_t*>(from)); }

/// `add_line(sums, line, weights)` adds one line's share to a run's sums.
template <typename Sums, int kVectors, typename AddLine>
HWY_INLINE void for_each_run(const DepthwiseRow row, AddLine add_line) {
  using Sum = typename Sums::Sum;
  for (int64_t channel = 0; channel < row.vectors * kLanes; channel += kVectors * kLanes) {
    for (int64_t first = 0; first < row.pixels; first += kRunPixels) {
      Sum sums[kRunPixels][kVectors];
#pragma GCC unroll 14
      for (int index = 0; index < kVectors * kRunPixels; ++index) {
        sums[index / kVectors][index % kVectors] =
            hn::BitCast(hn::DFromV<Sum>(), load_words(row.initial + channel + index % kVectors * kLanes));
      }
      for (int64_t line = 0; line < row.line_count; ++line) {
        add_line(sums, row.lines[line] + first * row.stride * kSlice + channel,
                 row.weights + line * row.taps * kSlice + channel);
      }
      if constexpr (std::is_same_v<Sums, FloatSums>) {
        if (const FloatEnding* whole = row.ending) {
          const FloatEnding ending{whole->offset + channel, whole->low + channel, whole->high + channel,
                                   whole->residual};
          store_ended(sums, row.pixels - first, ending, reinterpret_cast<float*>(row.sums),
                      first * row.results_pitch + channel, row.results_pitch);
          continue;
        }
      }
#pragma GCC unroll 14
      for (int index = 0; index < kVectors * kRunPixels; ++index) {
        store(hn::BitCast(kWords, sums[index / kVectors][index % kVectors]),
              row.sums + (first + index / kVectors) * row.vectors * kLanes + channel + index % kVectors * kLanes);
      }
    }
  }
}

/// Loads each input once for all the outputs that it reaches.
template <typename Sums, int kVectors, int kTaps, int kStride>
void slide_window(const DepthwiseRow& row) {
  for_each_run<Sums, kVectors>(
      row, [](auto& sums, const uint32_t* line, const uint32_t* weights) __attribute__((always_inline)) {
        Ints taps[kVectors][kTaps];
#pragma GCC unroll 14
        for (int index = 0; index < kVectors * kTaps; ++index) {
          taps[index / kTaps][index % kTaps] = load_words(weights + index % kTaps * kSlice + index / kTaps * kLanes);
        }
#pragma GCC unroll 20
        for (int column = 0; column < (kRunPixels - 1) * kStride + kTaps; ++column) {
#pragma GCC unroll 2
          for (int vector = 0; vector < kVectors; ++vector) {
            const Ints input = load_words(line + column * kSlice + vector * kLanes);
#pragma GCC unroll 7
            for (int pixel = 0; pixel < kRunPixels; ++pixel) {
              const int tap = column - pixel * kStride;
              if (tap >= 0 && tap < kTaps)
                sums[pixel][vector] = Sums::add(sums[pixel][vector], input, taps[vector][tap]);
            }
          }
        }
      });
}

template <typename Sums, int kVectors>
void visit_each_tap(const DepthwiseRow& row) {
  for_each_run<Sums, kVectors>(
      row, [&row](auto& sums, const uint32_t* line, const uint32_t* weights) __attribute__((always_inline)) {
        for (int64_t tap = 0; tap < row.taps; ++tap) {
#pragma GCC unroll 14
          for (int index = 0; index < kVectors * kRunPixels; ++index) {
            const int64_t pixel = index / kVectors;
            const int64_t vector = index % kVectors;
            const Ints input = load_words(line + (pixel * row.stride + tap * row.dilation) * kSlice + vector * kLanes);
            sums[pixel][vector] =
                Sums::add(sums[pixel][vector], input, load_words(weights + tap * kSlice + vector * kLanes));
          }
        }
      });
}

template <typename Sums, int kVectors>
DepthwiseRowFunction window_function(int64_t taps, int64_t stride, int64_t dilation) {
  if (dilation > 1 || stride > 2) return visit_each_tap<Sums, kVectors>;
  if (taps == 3) return stride == 1 ? slide_window<Sums, kVectors, 3, 1> : slide_window<Sums, kVectors, 3, 2>;
  if (taps == 5) return stride == 1 ? slide_window<Sums, kVectors, 5, 1> : slide_window<Sums, kVectors, 5, 2>;
  return taps == 7 && stride == 1 ? slide_window<Sums, kVectors, 7, 1> : visit_each_tap<Sums, kVectors>;
}

/// It takes as many of a slice's vectors at once as there are registers for.
template <typename Sums>
DepthwiseRowFunction row_function_of(int vectors, int64_t taps, int64_t stride, int64_t dilation) {
  if constexpr (kVectorRegisters == 32) {
    if (vectors == kSliceVectors) return window_function<Sums, kSliceVectors>(taps, stride, dilation);
  }
  return window_function<Sums, 1>(taps, stride, dilation);
}

}  // namespace

DepthwiseRowFunction depthwise_row_function(Arithmetic arithmetic, int vectors, int64_t taps, int64_t stride,
                                            int64_t dilation) {
#if HWY_TARGET == HWY_AVX3 || defined(__ARM_FEATURE_DOTPROD)
  if (arithmetic == Arithmetic::Bytes) return row_function_of<IntegerSums<dot_bytes>>(vectors, taps, stride, dilation);
#endif
#if HWY_TARGET == HWY_AVX3
  if (arithmetic == Arithmetic::Bf16Pairs) return row_function_of<Bf16PairSums>(vectors, taps, stride, dilation);
#endif
  if (arithmetic == Arithmetic::Pairs) return row_function_of<IntegerSums<dot_pairs>>(vectors, taps, stride, dilation);
  return row_function_of<FloatSums>(vectors, taps, stride, dilation);
}

void sum_depthwise_row_in_doubles(const DepthwiseRow& row) {
  constexpr Tag<double> kDoubles;
  constexpr hn::Rebind<float, Tag<double>> kHalf;
  constexpr hn::Rebind<int32_t, Tag<double>> kHalfInts;
  constexpr int kParts = kSlice / kLanesOf<double>;
  const auto widened = [&](const uint32_t* from, int part) {
    return hn::PromoteTo(kDoubles, hn::LoadU(kHalf, reinterpret_cast<const float*>(from) + part * kLanesOf<double>));
  };
  for (int64_t pixel = 0; pixel < row.pixels; ++pixel) {
    Vector<double> sums[kParts];
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) {
      const auto* initial = reinterpret_cast<const int32_t*>(row.initial) + part * kLanesOf<double>;
      sums[part] = hn::PromoteTo(kDoubles, hn::LoadU(kHalfInts, initial));
    }
    const uint32_t* weights = row.weights;
    for (int64_t line = 0; line < row.line_count; ++line) {
      for (int64_t tap = 0; tap < row.taps; ++tap, weights += kSlice) {
        const uint32_t* input = row.lines[line] + (pixel * row.stride + tap * row.dilation) * kSlice;
#pragma GCC unroll 4
        for (int part = 0; part < kParts; ++part)
          sums[part] = hn::MulAdd(widened(input, part), widened(weights, part), sums[part]);
      }
    }
    auto* results =
        reinterpret_cast<float*>(row.sums) + pixel * row.vectors * kLanes;  // The next pixel overwrites any excess.
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) {
      hn::StoreU(hn::DemoteTo(kHalf, sums[part]), kHalf, results + part * kLanesOf<double>);
    }
  }
}

}  // namespace layerscope::cpu
