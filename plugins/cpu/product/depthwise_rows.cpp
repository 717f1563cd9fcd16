#include "product/depthwise_rows.h"

#include <array>
#include <bit>

namespace layerscope::cpu {
namespace {

/// As many of a slice's vectors as there are registers for.
constexpr int kVectorsAtOnce = kVectorRegisters == 32 ? kSliceVectors : 1;

using RunSums = Floats[kVectorsAtOnce][kRunPixels];

/// `add_line(sums, line, weights)` adds one of the kernel's rows to a run's sums.
template <typename AddLine>
HWY_INLINE void for_each_run(const DepthwiseRow row, AddLine add_line) {
  for (int64_t first = 0; first < row.pixels; first += kRunPixels) {
    for (int64_t channel = 0; channel < kSlice; channel += kVectorsAtOnce * kLanes) {
      RunSums sums;
#pragma GCC unroll 14
      for (int index = 0; index < kVectorsAtOnce * kRunPixels; ++index) {
        sums[index / kRunPixels][index % kRunPixels] = load(row.initial + channel + index / kRunPixels * kLanes);
      }
      for (int64_t line = 0; line < row.line_count; ++line) {
        add_line(sums, row.lines[line] + first * row.stride * kSlice + channel,
                 row.weights + line * row.taps * kSlice + channel);
      }
#pragma GCC unroll 14
      for (int index = 0; index < kVectorsAtOnce * kRunPixels; ++index) {
        store(sums[index / kRunPixels][index % kRunPixels],
              row.sums + (first + index % kRunPixels) * kSlice + channel + index / kRunPixels * kLanes);
      }
    }
  }
}

/// Loads each input once for all the outputs that it reaches.
template <int kTaps, int kStride>
void slide_window(const DepthwiseRow& row) {
  for_each_run(
      row, [](RunSums & sums, const float* line, const float* weights) __attribute__((always_inline)) {
        Floats taps[kVectorsAtOnce][kTaps];
#pragma GCC unroll 14
        for (int index = 0; index < kVectorsAtOnce * kTaps; ++index) {
          taps[index / kTaps][index % kTaps] = load(weights + index % kTaps * kSlice + index / kTaps * kLanes);
        }
#pragma GCC unroll 20
        for (int column = 0; column < (kRunPixels - 1) * kStride + kTaps; ++column) {
#pragma GCC unroll 2
          for (int vector = 0; vector < kVectorsAtOnce; ++vector) {
            const Floats input = load(line + column * kSlice + vector * kLanes);
#pragma GCC unroll 7
            for (int pixel = 0; pixel < kRunPixels; ++pixel) {
              const int tap = column - pixel * kStride;
              if (tap >= 0 && tap < kTaps)
                sums[vector][pixel] = hn::MulAdd(input, taps[vector][tap], sums[vector][pixel]);
            }
          }
        }
      });
}

void visit_each_tap(const DepthwiseRow& row) {
  for_each_run(
      row, [row](RunSums & sums, const float* line, const float* weights) __attribute__((always_inline)) {
        for (int64_t tap = 0; tap < row.taps; ++tap) {
#pragma GCC unroll 14
          for (int index = 0; index < kVectorsAtOnce * kRunPixels; ++index) {
            const int64_t vector = index / kRunPixels;
            const int64_t pixel = index % kRunPixels;
            const Floats input = load(line + (pixel * row.stride + tap * row.dilation) * kSlice + vector * kLanes);
            sums[vector][pixel] =
                hn::MulAdd(input, load(weights + tap * kSlice + vector * kLanes), sums[vector][pixel]);
          }
        }
      });
}

void sum_in_doubles(const DepthwiseRow& row) {
  constexpr Tag<double> kDoubles;
  constexpr hn::Rebind<float, Tag<double>> kHalf;
  constexpr hn::Rebind<int32_t, Tag<double>> kHalfInts;
  constexpr int kParts = kSlice / kLanesOf<double>;
  const auto widened = [&](const float* from, int part) {
    return hn::PromoteTo(kDoubles, hn::LoadU(kHalf, from + part * kLanesOf<double>));
  };
  for (int64_t pixel = 0; pixel < row.pixels; ++pixel) {
    Vector<double> sums[kParts];
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) {
      const auto* initial = reinterpret_cast<const int32_t*>(row.initial) + part * kLanesOf<double>;
      sums[part] = hn::PromoteTo(kDoubles, hn::LoadU(kHalfInts, initial));
    }
    const float* weights = row.weights;
    for (int64_t line = 0; line < row.line_count; ++line) {
      for (int64_t tap = 0; tap < row.taps; ++tap, weights += kSlice) {
        const float* input = row.lines[line] + (pixel * row.stride + tap * row.dilation) * kSlice;
#pragma GCC unroll 4
        for (int part = 0; part < kParts; ++part)
          sums[part] = hn::MulAdd(widened(input, part), widened(weights, part), sums[part]);
      }
    }
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) {
      hn::StoreU(hn::DemoteTo(kHalf, sums[part]), kHalf, row.sums + pixel * kSlice + part * kLanesOf<double>);
    }
  }
}

}  // namespace

DepthwiseRowFunction depthwise_row_function(int64_t taps, int64_t stride, int64_t dilation, bool wide) {
  if (wide) return sum_in_doubles;
  if (dilation > 1 || stride > 2) return visit_each_tap;
  if (taps == 3) return stride == 1 ? slide_window<3, 1> : slide_window<3, 2>;
  if (taps == 5) return stride == 1 ? slide_window<5, 1> : slide_window<5, 2>;
  return taps == 7 && stride == 1 ? slide_window<7, 1> : visit_each_tap;
}

}  // namespace layerscope::cpu
