#include "base/transpose.h"

#include <algorithm>

#include "base/simd.h"

namespace layerscope::cpu {
namespace {

/// Each round turns an element's index, row then column, by one bit.
template <typename D, size_t kSide>
HWY_INLINE void transpose_square(D tag, hn::Vec<D> (&square)[kSide]) {
#pragma GCC unroll 4
  for (size_t round = 1; round < kSide; round *= 2) {
    hn::Vec<D> next[kSide];
#pragma GCC unroll 8
    for (size_t pair = 0; pair < kSide / 2; ++pair) {
      if constexpr (sizeof(hn::Vec<D>) == 16) {
        next[2 * pair] = hn::InterleaveLower(tag, square[pair], square[pair + kSide / 2]);
        next[2 * pair + 1] = hn::InterleaveUpper(tag, square[pair], square[pair + kSide / 2]);
      } else {
        next[pair] = hn::ConcatEven(tag, square[2 * pair + 1], square[2 * pair]);
        next[pair + kSide / 2] = hn::ConcatOdd(tag, square[2 * pair + 1], square[2 * pair]);
      }
    }
#pragma GCC unroll 16
    for (size_t row = 0; row < kSide; ++row) square[row] = next[row];
  }
}

/// A picture's colours. Returns how many columns it wrote.
template <typename Lane>
int64_t interleave_three(const Lane* const* rows, int64_t column_count, Lane* to) {
  int64_t column = 0;
  for (; column + kLanesOf<Lane> <= column_count; column += kLanesOf<Lane>) {
    hn::StoreInterleaved3(load(rows[0] + column), load(rows[1] + column), load(rows[2] + column), Tag<Lane>(),
                          to + 3 * column);
  }
  return column;
}

template <typename D, typename Lane>
void transpose_by_squares(D tag, const Lane* const* rows, int64_t row_count, int64_t column_count, Lane* to,
                          int64_t to_stride) {
  constexpr int64_t kSide = hn::MaxLanes(D());
  const int64_t done = row_count == 3 && to_stride == 3 ? interleave_three(rows, column_count, to) : 0;
  for (int64_t column = done; column < column_count; column += kSide) {
    for (int64_t row = 0; row < row_count; row += kSide) {
      hn::Vec<D> square[kSide];
      const bool whole = row + kSide <= row_count && column + kSide <= column_count;
      if (whole) {
#pragma GCC unroll 16
        for (int64_t lane = 0; lane < kSide; ++lane) square[lane] = hn::LoadU(tag, rows[row + lane] + column);
      } else {
#pragma GCC unroll 16
        for (int64_t lane = 0; lane < kSide; ++lane) {
          square[lane] = hn::LoadU(tag, rows[std::min(row + lane, row_count - 1)] + column);
        }
      }
      transpose_square(tag, square);
      Lane* corner = to + column * to_stride + row;
      if (whole) {
#pragma GCC unroll 16
        for (int64_t lane = 0; lane < kSide; ++lane) store(square[lane], corner + lane * to_stride);
      } else {
#pragma GCC unroll 16
        for (int64_t lane = 0; lane < kSide; ++lane) {
          if (column + lane < column_count) store(square[lane], corner + lane * to_stride, row_count - row);
        }
      }
    }
  }
}

}  // namespace

void transpose(const float* const* rows, int64_t row_count, int64_t column_count, float* to, int64_t to_stride) {
  transpose_by_squares(kFloats, rows, row_count, column_count, to, to_stride);
}

// Narrow lanes cross between the 16-byte blocks of a vector only slowly, so these keep to one block.

void transpose(const uint8_t* const* rows, int64_t row_count, int64_t column_count, uint8_t* to, int64_t to_stride) {
  transpose_by_squares(hn::Full128<uint8_t>(), rows, row_count, column_count, to, to_stride);
}

void transpose(const uint16_t* const* rows, int64_t row_count, int64_t column_count, uint16_t* to, int64_t to_stride) {
  transpose_by_squares(hn::Full128<uint16_t>(), rows, row_count, column_count, to, to_stride);
}

}  // namespace layerscope::cpu
