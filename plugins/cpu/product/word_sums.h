#pragma once

#include "base/dot.h"
#include "product/tile.h"

/// Each kind of arithmetic says how a sum starts, grows and ends, and how a step's weights come out of their word.
namespace layerscope::cpu {

struct FloatSums {
  using Sum = Floats;
  static constexpr int kStepsPerWord = 1;
  HWY_INLINE static Sum start(const int32_t* /*initial*/) { return hn::Zero(kFloats); }
  HWY_INLINE static Ints weights(Ints word, int /*step*/) { return word; }
  HWY_INLINE static Sum add(Sum sum, Ints input, Ints weights) {
    return hn::MulAdd(hn::BitCast(kFloats, input), hn::BitCast(kFloats, weights), sum);
  }
  HWY_INLINE static Ints end(Sum sum, const int32_t* /*initial*/) { return hn::BitCast(kInts, sum); }
};

template <Ints (*kDot)(Ints, Ints, Ints)>
struct IntegerSums {
  using Sum = Ints;
  static constexpr int kStepsPerWord = 1;
  HWY_INLINE static Sum start(const int32_t* initial) { return load(initial); }
  HWY_INLINE static Ints weights(Ints word, int /*step*/) { return word; }
  HWY_INLINE static Sum add(Sum sum, Ints input, Ints weights) { return kDot(sum, input, weights); }
  HWY_INLINE static Ints end(Sum sum, const int32_t* /*initial*/) { return sum; }
};

#if HWY_TARGET == HWY_AVX3

/// Not every processor with VNNI has this instruction, so it is assembly behind has_bf16_dot().
struct Bf16PairSums : FloatSums {
  HWY_INLINE static Sum add(Sum sum, Ints input, Ints weights) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(input.raw), "v"(weights.raw));
    return sum;
  }
};

#endif

/// Ends the first `rows` rows of float sums and stores them, `pitch` floats apart. `first` counts floats from the start
/// of both the results and the residual.
template <int kRows, int kVectors>
HWY_INLINE void store_ended(const Floats (&sums)[kRows][kVectors], int64_t rows, const FloatEnding& ending,
                            float* results, int64_t first, int64_t pitch) {
  const FloatEnding own = ending;
#pragma GCC unroll 4
  for (int vector = 0; vector < kVectors; ++vector) {
    const Floats offset = load(own.offset + vector * kLanes);
    const Floats low = load(own.low + vector * kLanes);
    const Floats high = load(own.high + vector * kLanes);
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      const int64_t at = first + row * pitch + vector * kLanes;
      if (row >= rows) break;
      Floats value = sums[row][vector] + offset;
      if (own.residual != nullptr) value += load(own.residual + at);
      store(lesser_of(high, greater_of(low, value)), results + at);
    }
  }
}

}  // namespace layerscope::cpu
