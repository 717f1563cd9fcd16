#include "base/transpose.h"

#include <algorithm>

#include "base/simd.h"

namespace layerscope::cpu {
namespace {

/// Each round turns an element's index, row then column, right by one bit.
HWY_INLINE void transpose_square(Floats (&square)[kLanes]) {
#pragma GCC unroll 4
  for (int64_t round = 1; round < kLanes; round *= 2) {
    Floats next[kLanes];
#pragma GCC unroll 8
    for (int64_t pair = 0; pair < kLanes / 2; ++pair) {
      next[pair] = hn::ConcatEven(kFloats, square[2 * pair + 1], square[2 * pair]);
      next[pair + kLanes / 2] = hn::ConcatOdd(kFloats, square[2 * pair + 1], square[2 * pair]);
    }
#pragma GCC unroll 16
    for (int64_t row = 0; row < kLanes; ++row) square[row] = next[row];
  }
}

/// A picture's colours. Returns how many columns it wrote.
int64_t interleave_three(const float* const* rows, int64_t column_count, float* to) {
  int64_t column = 0;
  for (; column + kLanes <= column_count; column += kLanes) {
    hn::StoreInterleaved3(load(rows[0] + column), load(rows[1] + column), load(rows[2] + column), kFloats,
                          to + 3 * column);
  }
  return column;
}

}  // namespace

void transpose(const float* const* rows, int64_t row_count, int64_t column_count, float* to, int64_t to_stride) {
  const int64_t done = row_count == 3 && to_stride == 3 ? interleave_three(rows, column_count, to) : 0;
  for (int64_t column = done; column < column_count; column += kLanes) {
    for (int64_t row = 0; row < row_count; row += kLanes) {
      Floats square[kLanes];
#pragma GCC unroll 16
      for (int64_t lane = 0; lane < kLanes; ++lane)
        square[lane] = load(rows[std::min(row + lane, row_count - 1)] + column);
      transpose_square(square);
#pragma GCC unroll 16
      for (int64_t lane = 0; lane < kLanes; ++lane) {
        if (column + lane < column_count) store(square[lane], to + (column + lane) * to_stride + row, row_count - row);
      }
    }
  }
}

}  // namespace layerscope::cpu
