#pragma once

#include "product/word_sums.h"

/// The inner loop of the tile, for the functions that store its sums or finish them in registers.
namespace layerscope::cpu {

HWY_INLINE const char* first_prefetch(const TileJob& job) {
  return static_cast<const char*>(job.prefetch != nullptr ? job.prefetch : job.weights);
}

HWY_INLINE Ints broadcast_word(const uint8_t* from) {
  int32_t word = 0;
  std::memcpy(&word, from, sizeof word);
  return splat(word);
}

template <typename Sums, int kRows, int kVectors>
HWY_INLINE void sum_tile(const TileJob& job, int64_t first_row, const char*& prefetch,
                         typename Sums::Sum (&sums)[kRows][kVectors]) {
  const uint8_t* rows[kRows];
#pragma GCC unroll 8
  for (int row = 0; row < kRows; ++row) {
    rows[row] = job.input + job.row_offsets[first_row + row];
#pragma GCC unroll 4
    for (int vector = 0; vector < kVectors; ++vector) sums[row][vector] = Sums::start(job.initial + vector * kLanes);
  }

  const auto* words = reinterpret_cast<const int32_t*>(job.weights);
  const int64_t pace = job.prefetch_pace;
  const int32_t* const end = job.step_offsets + job.steps;
  for (const int32_t* offsets = job.step_offsets; offsets != end; offsets += Sums::kStepsPerWord) {
#pragma GCC unroll 4
    for (int step = 0; step < Sums::kStepsPerWord; ++step) {
      const int64_t offset = offsets[step];
      Ints weights[kVectors];
#pragma GCC unroll 4
      for (int vector = 0; vector < kVectors; ++vector)
        weights[vector] = Sums::weights(load(words + vector * kLanes), step);
#pragma GCC unroll 8
      for (int row = 0; row < kRows; ++row) {
        const Ints input = broadcast_word(rows[row] + offset);
#pragma GCC unroll 4
        for (int vector = 0; vector < kVectors; ++vector) {
          if constexpr (requires { &Sums::add_word; }) {
            sums[row][vector] = Sums::add_word(sums[row][vector], rows[row] + offset, weights[vector]);
          } else {
            sums[row][vector] = Sums::add(sums[row][vector], input, weights[vector]);
          }
        }
      }
    }
    words += kVectors * kLanes;
    if constexpr (kVectors > 1) __builtin_prefetch(prefetch, 0, 2);
    if constexpr (kVectors > 3) __builtin_prefetch(prefetch + LS_ALIGNMENT, 0, 2);
    if constexpr (kVectors > 1) prefetch += pace;
  }
}

}  // namespace layerscope::cpu
