#include "product/tile.h"

#include <layerscope/tensor_layout.h>

#include <algorithm>

#include "product/tile_loop.h"

namespace layerscope::cpu {
namespace {

struct Bf16WeightSums : FloatSums {
  static constexpr int kStepsPerWord = 2;
  HWY_INLINE static Ints weights(Ints word, int step) {
    return step == 0 ? hn::ShiftLeft<16>(word) : word & splat<int32_t>(~0xFFFF);
  }
};

/// A field that is moved to the top of its byte keeps its sign, and is too large by a factor that the end removes.
template <int kBits>
struct NarrowWeightSums : IntegerSums<dot_bytes> {
  static constexpr int kStepsPerWord = 8 / kBits;
  HWY_INLINE static Sum start(const int32_t* /*initial*/) { return hn::Zero(kInts); }
  HWY_INLINE static Ints weights(Ints word, int step) {
    constexpr uint32_t kTopBits = (0xFF00U >> kBits & 0xFFU) * 0x01010101U;
    return hn::ShiftLeftSame(word, step * kBits) & splat(static_cast<int32_t>(kTopBits));
  }
  HWY_INLINE static Ints end(Sum sum, const int32_t* initial) { return hn::ShiftRight<8 - kBits>(sum) + load(initial); }
};

template <int kShift, Ints (*kCount)(Ints, Ints, Ints)>
struct BitSums : IntegerSums<kCount> {
  HWY_INLINE static Ints start(const int32_t* /*initial*/) { return hn::Zero(kInts); }
  HWY_INLINE static Ints end(Ints sum, const int32_t* initial) { return load(initial) - hn::ShiftLeft<kShift>(sum); }
};

#if HWY_TARGET == HWY_AVX3

/// Not every processor with VNNI has this instruction, so it is assembly behind a check.
template <int kShift>
struct NativeBitSums : BitSums<kShift, count_differences> {
  /// A broadcast is free inside the instruction that uses it, and would take a turn of these busy units outside.
  HWY_INLINE static Ints add_word(Ints sum, const uint8_t* input, Ints weights) {
    Ints count;
    asm("vpxord %2%{1to16%}, %3, %1\n\tvpopcntd %1, %1\n\tvpaddd %1, %0, %0"
        : "+v"(sum.raw), "=&v"(count.raw)
        : "m"(*reinterpret_cast<const int32_t*>(input)), "v"(weights.raw));
    return sum;
  }
};

#endif

template <typename Sums, int kRows, int kVectors>
HWY_INLINE void run_tile(const TileJob& job, int64_t first_row, const char*& prefetch) {
  typename Sums::Sum sums[kRows][kVectors];
  sum_tile<Sums>(job, first_row, prefetch, sums);
  if constexpr (std::is_same_v<Sums, FloatSums>) {
    if (job.ending != nullptr) {
      auto* floats = reinterpret_cast<float*>(job.sums);
      return store_ended(sums, kRows, *job.ending, floats, first_row * job.sums_pitch, job.sums_pitch);
    }
  }
  auto* results = reinterpret_cast<int32_t*>(job.sums) + first_row * job.sums_pitch;
#pragma GCC unroll 8
  for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 4
    for (int vector = 0; vector < kVectors; ++vector) {
      store(Sums::end(sums[row][vector], job.initial + vector * kLanes),
            results + row * job.sums_pitch + vector * kLanes);
    }
  }
}

template <typename Sums, int kVectors>
void run_tiles(const TileJob& shared_job) {
  const TileJob job = shared_job;  // A copy, which the stores of sums cannot alias.
  const char* prefetch = first_prefetch(job);
  int64_t row = 0;
  if constexpr (Sums::kStepsPerWord == 1) {
    constexpr int kRows = tile_rows(kVectors);
    const int64_t tall_rows = tile_rows(kVectors, job.steps) == kRows ? job.rows : 0;
    // Two tiles of four rows keep more sums in flight than a tall one and a remnant.
    for (; tall_rows - row >= kRows && (kRows == 8 || tall_rows - row != 8); row += kRows) {
      run_tile<Sums, kRows, kVectors>(job, row, prefetch);
    }
    for (; job.rows - row >= 4; row += 4) run_tile<Sums, 4, kVectors>(job, row, prefetch);
    for (; job.rows - row >= 2; row += 2) run_tile<Sums, 2, kVectors>(job, row, prefetch);
  }
  for (; row < job.rows; ++row) run_tile<Sums, 1, kVectors>(job, row, prefetch);
}

template <typename Sums>
TileFunction tiles_of(int vectors) {
  if constexpr (kPanelVectors == 4) {
    if (vectors > 2) return vectors == 4 ? run_tiles<Sums, 4> : run_tiles<Sums, 3>;
  }
  return vectors == 2 ? run_tiles<Sums, 2> : run_tiles<Sums, 1>;
}

#ifdef __ARM_FEATURE_DOTPROD

/// What centring takes from the sums depends on the weights alone, so it is made up for once for all rows.
template <int kVectors>
void run_centred_tiles(const TileJob& job) {
  using CentredSums = IntegerSums<dot_centred_bytes>;
  Ints deficits[kVectors];
  std::fill_n(deficits, kVectors, hn::Zero(kInts));
  const auto* words = reinterpret_cast<const int32_t*>(job.weights);
  for (int64_t step = 0; step < job.steps; ++step, words += kVectors * kLanes) {
#pragma GCC unroll 4
    for (int vector = 0; vector < kVectors; ++vector) {
      deficits[vector] = CentredSums::add(deficits[vector], hn::Zero(kInts), load(words + vector * kLanes));
    }
  }
  int32_t initial[kVectors * kLanes];
  generate(initial, kVectors * kLanes, [&](int64_t at) { return load(job.initial + at) - deficits[at / kLanes]; });
  TileJob centred = job;
  centred.initial = initial;
  run_tiles<CentredSums, kVectors>(centred);
}

template <>
TileFunction tiles_of<IntegerSums<dot_bytes>>(int vectors) {
  constexpr TileFunction kTiles[] = {run_centred_tiles<1>, run_centred_tiles<2>, run_centred_tiles<3>,
                                     run_centred_tiles<4>};
  return kTiles[vectors - 1];
}

#endif

template <int kShift>
TileFunction bit_tiles_of(int vectors) {
#if HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_supports("avx512vpopcntdq")) return tiles_of<NativeBitSums<kShift>>(vectors);
#endif
  return tiles_of<BitSums<kShift, count_differences>>(vectors);
}

}  // namespace

ls_element operand_element(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::Float:
    case Arithmetic::Bf16Weights:
      return LS_F32;
    case Arithmetic::Bf16Pairs:
      return LS_BF16;
    case Arithmetic::Pairs:
      return LS_I16;
    case Arithmetic::Signs:
    case Arithmetic::Flags:
      return LS_BIT;
    default:
      return LS_U8;
  }
}

int operands_per_word(Arithmetic arithmetic) { return 32 / kit::element_bits(operand_element(arithmetic)); }

int steps_per_word(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::Crumbs) return 4;
  return arithmetic == Arithmetic::Nibbles || arithmetic == Arithmetic::Bf16Weights ? 2 : 1;
}

bool has_bf16_dot() {
#if HWY_TARGET == HWY_AVX3
  return __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

TileFunction tile_function(Arithmetic arithmetic, int vectors) {
  switch (arithmetic) {
#if HWY_TARGET == HWY_AVX3
    case Arithmetic::Bf16Pairs:
      return tiles_of<Bf16PairSums>(vectors);
#endif
    case Arithmetic::Pairs:
      return tiles_of<IntegerSums<dot_pairs>>(vectors);
    case Arithmetic::Bytes:
      return tiles_of<IntegerSums<dot_bytes>>(vectors);
    case Arithmetic::SmallBytes:
      return tiles_of<IntegerSums<kHasByteDot ? dot_bytes : dot_small_bytes>>(vectors);
    case Arithmetic::Signs:
      return bit_tiles_of<1>(vectors);
    case Arithmetic::Flags:
      return bit_tiles_of<0>(vectors);
    case Arithmetic::Bf16Weights:
      return tiles_of<Bf16WeightSums>(vectors);
    case Arithmetic::Nibbles:
      return tiles_of<NarrowWeightSums<4>>(vectors);
    case Arithmetic::Crumbs:
      return tiles_of<NarrowWeightSums<2>>(vectors);
    default:
      return tiles_of<FloatSums>(vectors);
  }
}

int64_t prefetch_pace(int64_t bytes, int64_t steps, int64_t rows, int vectors) {
  const int64_t chances = std::max<int64_t>(1, steps * divide_up(rows, tile_rows(vectors, steps)));
  return std::min<int64_t>(divide_up(bytes, chances), vectors / 2 * LS_ALIGNMENT);
}

}  // namespace layerscope::cpu
