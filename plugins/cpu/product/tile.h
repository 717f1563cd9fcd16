#pragma once

#include <layerscope/plugin.h>

#include <cstdint>

#include "base/simd.h"

/// The register tile under every matrix product. It works on 32-bit words: at each step, one word of each input row is
/// broadcast and meets a vector of weight words for each kLanes output channels.
namespace layerscope::cpu {

enum class Arithmetic {
  Float,
  Bf16Pairs,   ///< only where has_bf16_dot()
  Pairs,       ///< int16 × int16; sums wrap
  Bytes,       ///< uint8 × int8
  SmallBytes,  ///< the same, where two neighbouring products fit an int16
  Signs,       ///< bits that stand for ±1, times ±1; sums are initial − 2 × differing bits
  Flags,       ///< bits that stand for 0 and 1, times ±1; sums are initial − differing bits
  // For a few rows, reading the weights is the cost, so these leave them narrow and widen them in registers.
  Bf16Weights,  ///< Float; a weight word holds two steps, the first in its low half
  Nibbles,      ///< Bytes; a weight byte holds two steps of 4 bits, the first in its top bits
  Crumbs,       ///< Bytes; a weight byte holds four steps of 2 bits, likewise
};

/// The element in which the input rows must be.
ls_element operand_element(Arithmetic arithmetic);
int operands_per_word(Arithmetic arithmetic);
/// How many steps share a weight word. A job's steps are a multiple of it.
int steps_per_word(Arithmetic arithmetic);
bool has_bf16_dot();

/// The most vectors of output channels in one tile.
inline constexpr int kPanelVectors = kVectorRegisters == 32 ? 4 : 2;
inline constexpr int64_t kPanelWidth = kPanelVectors * kLanes;

/// The epilogue of a plain fp32 layer, which is short enough to run on the sums while they are in registers:
/// sum + offset + residual, held within low and high. The pointers are at the first channel.
struct FloatEnding {
  const float* offset = nullptr;
  const float* low = nullptr;
  const float* high = nullptr;
  const float* residual = nullptr;  ///< null, or laid out like the results
};

/// sums[row][channel] = initial[channel] + Σ over steps of word(input + row_offsets[row] + step_offsets[step]) ·
/// weights
struct TileJob {
  const uint8_t* input = nullptr;
  const int32_t* row_offsets = nullptr;  ///< in bytes
  int64_t rows = 0;
  const int32_t* step_offsets = nullptr;  ///< in bytes
  int64_t steps = 0;
  const uint32_t* weights = nullptr;  ///< [step][vector][lane]
  const int32_t* initial = nullptr;   ///< whole vectors; ignored by float arithmetic, which starts at 0
  uint32_t* sums = nullptr;           ///< floats or int32
  int64_t sums_pitch = 0;             ///< in words
  /// Memory that is needed next and is fetched on the side, `prefetch_pace` bytes (up to 128) for each step of a tile.
  const void* prefetch = nullptr;
  int64_t prefetch_pace = 0;
  const FloatEnding* ending = nullptr;  ///< only for Arithmetic::Float
};

using TileFunction = void (*)(const TileJob& job);
TileFunction tile_function(Arithmetic arithmetic, int vectors);

/// The most rows that one tile of that many vectors takes.
constexpr int tile_rows(int vectors) {
  if (vectors == 1) return 8;
  return vectors == 2 && kPanelVectors > 2 ? 7 : 6;
}

/// The rows that it takes for that many steps. The stores of up to 16 sums hide behind the next tile's work; those of
/// more stall it, which only long sums make up for.
constexpr int tile_rows(int vectors, int64_t steps) {
  const int64_t short_sum = vectors > 2 ? 128 : (vectors == 2 && kPanelVectors > 2 ? 12 : 0);
  return steps <= short_sum ? 4 : tile_rows(vectors);
}

/// The pace at which `bytes` are fetched during `steps` steps over `rows` rows.
int64_t prefetch_pace(int64_t bytes, int64_t steps, int64_t rows, int vectors);

}  // namespace layerscope::cpu
