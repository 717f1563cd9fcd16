#pragma once

#include "product/epilogue.h"
#include "sparse/nonzero_lists.h"

/// The tile for listed inputs. Weights lie in rows, one for each input, so any inputs can share a step: their rows are
/// interleaved in registers into the words that the arithmetic takes.
namespace layerscope::cpu {

inline constexpr int kSparseVectors = 4;
inline constexpr int64_t kSparseWidth = kSparseVectors * kLanes;

/// Where in a row of weights an output's lies, so that interleaving leaves the sums in the outputs' order.
constexpr int64_t place_in_row(int64_t output, int64_t operands_per_word) {
  const int64_t vector = output / kLanes;
  const int64_t lane = output % kLanes;
  return vector / operands_per_word * operands_per_word * kLanes + lane / 4 * 4 * operands_per_word +
         vector % operands_per_word * 4 + lane % 4;
}

/// The rows that share a list. Bytes take longest to interleave, so they spread that over more.
constexpr int rows_per_list(int64_t operands_per_word) { return operands_per_word == 4 && kPanelVectors == 4 ? 3 : 2; }

/// Adds the products of some groups' lists with kSparseWidth outputs' weights.
struct SparseJob {
  Lists lists;
  int64_t first_group;
  int64_t groups;
  const uint8_t* weights;
  const uint32_t* earlier_sums;  ///< [row][output]
  int64_t earlier_pitch;         ///< in words; 0 starts every row from the same sums
  uint32_t* sums;
  int64_t sums_pitch;
  const uint8_t* prefetch;  ///< what is needed next, of which each group fetches `prefetch_lines`
  int64_t prefetch_lines;
  /// Later rows of the output and the residual, of which each row fetches `later_bytes`, if that is not 0.
  BlockTarget later;
  int64_t later_bytes = 0;
  const FloatEnding* ending = nullptr;  ///< for floats; only `ended_rows` rows are then written
  int64_t ended_rows = 0;
};

/// Adds the products of one row's list with a strip of many outputs, reading each row of weights from end to end.
struct StripJob {
  Lists lists;
  const uint8_t* weights;
  int64_t width;  ///< a multiple of kSparseWidth
  uint32_t* sums;
};

struct SparseTiles {
  void (*panel)(const SparseJob& job) = nullptr;
  void (*strip)(const StripJob& job) = nullptr;
};

/// Null functions for arithmetic that has none.
SparseTiles sparse_tiles(Arithmetic arithmetic);

}  // namespace layerscope::cpu
