#include "sparse/sparse_tile.h"

#include <array>
#include <utility>

#include "product/tile_loop.h"

namespace layerscope::cpu {
namespace {

HWY_INLINE Ints load_once(const uint8_t* from) {
  Ints loaded = load(reinterpret_cast<const int32_t*>(from));
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  asm("" : "+v"(loaded.raw));  // Otherwise each instruction that uses it loads it again.
#endif
  return loaded;
}

template <typename Lane>
HWY_INLINE std::array<Ints, 2> interleaved(Ints a, Ints b) {
  constexpr Tag<Lane> kTag;
  return {hn::BitCast(kInts, hn::InterleaveLower(kTag, hn::BitCast(kTag, a), hn::BitCast(kTag, b))),
          hn::BitCast(kInts, hn::InterleaveUpper(kTag, hn::BitCast(kTag, a), hn::BitCast(kTag, b)))};
}

/// One vector of each row, as vectors of words.
template <size_t kPerWord>
HWY_INLINE std::array<Ints, kPerWord> words_of(const std::array<const uint8_t*, kPerWord>& rows, int64_t offset) {
  if constexpr (kPerWord == 1) {
    return {load_once(rows[0] + offset)};
  } else if constexpr (kPerWord == 2) {
    return interleaved<uint16_t>(load_once(rows[0] + offset), load_once(rows[1] + offset));
  } else {
    auto front = interleaved<uint8_t>(load_once(rows[0] + offset), load_once(rows[1] + offset));
    auto back = interleaved<uint8_t>(load_once(rows[2] + offset), load_once(rows[3] + offset));
    auto low = interleaved<uint16_t>(front[0], back[0]);
    auto high = interleaved<uint16_t>(front[1], back[1]);
    return {low[0], low[1], high[0], high[1]};
  }
}

/// The entries that share a word: their rows of weights, and the word of each row of the group.
template <int kPerWord, int kRows>
struct ListedStep {
  HWY_INLINE ListedStep(const Lists& lists, int64_t entry, const uint8_t* weights, int64_t row_bytes) {
#pragma GCC unroll 4
    for (int slot = 0; slot < kPerWord; ++slot) rows[slot] = weights + lists.indices[entry + slot] * row_bytes;
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row)
      inputs[row] = broadcast_word(lists.values + row * lists.values_pitch + entry * (4 / kPerWord));
  }

  template <typename Sums>
  HWY_INLINE void add_to(typename Sums::Sum (&sums)[kRows][kSparseVectors], int64_t offset = 0) const {
#pragma GCC unroll 4
    for (int first = 0; first < kSparseVectors; first += kPerWord) {
      auto words = words_of(rows, offset + first / kPerWord * int64_t{sizeof(Ints)});
#pragma GCC unroll 16
      for (int index = 0; index < kPerWord * kRows; ++index) {
        auto& sum = sums[index % kRows][first + index / kRows];
        sum = Sums::add(sum, inputs[index % kRows], words[index / kRows]);
      }
    }
  }

  std::array<const uint8_t*, kPerWord> rows;
  std::array<Ints, kRows> inputs;
};

template <typename Sum, int kRows>
HWY_INLINE void load_sums(const uint32_t* from, int64_t pitch, Sum (&sums)[kRows][kSparseVectors]) {
#pragma GCC unroll 16
  for (int index = 0; index < kRows * kSparseVectors; ++index) {
    sums[index / kSparseVectors][index % kSparseVectors] =
        hn::BitCast(hn::DFromV<Sum>(), load(from + index / kSparseVectors * pitch + index % kSparseVectors * kLanes));
  }
}

template <typename Sum, int kRows>
HWY_INLINE void store_sums(const Sum (&sums)[kRows][kSparseVectors], uint32_t* to, int64_t pitch) {
#pragma GCC unroll 16
  for (int index = 0; index < kRows * kSparseVectors; ++index) {
    store(hn::BitCast(kWords, sums[index / kSparseVectors][index % kSparseVectors]),
          to + index / kSparseVectors * pitch + index % kSparseVectors * kLanes);
  }
}

template <typename Sums, int kPerWord>
HWY_FLATTEN void multiply_panel(const SparseJob& shared_job) {
  constexpr int kRows = rows_per_list(kPerWord);
  const SparseJob job = shared_job;
  const int32_t* starts = job.lists.starts + job.first_group;
  const uint8_t* prefetch = job.prefetch;
  for (int64_t row = 0; row < job.groups * kRows; row += kRows, ++starts) {
    typename Sums::Sum sums[kRows][kSparseVectors];
    load_sums(job.earlier_sums + row * job.earlier_pitch, job.earlier_pitch, sums);
    for (int64_t line = 0; line < job.prefetch_lines; ++line, prefetch += LS_ALIGNMENT)
      __builtin_prefetch(prefetch, 0, 2);
    for (int64_t line = 0; line < job.later_bytes; line += LS_ALIGNMENT) {
#pragma GCC unroll 4
      for (int within = 0; within < kRows; ++within) {
        __builtin_prefetch(job.later.output + (row + within) * job.later.pitch + line, 1, 2);
        __builtin_prefetch(job.later.residual + (row + within) * job.later.pitch + line, 0, 2);
      }
    }
    for (int64_t entry = starts[0], end = starts[1]; entry < end; entry += kPerWord) {
      ListedStep<kPerWord, kRows>(job.lists, entry, job.weights, kSparseWidth * 4 / kPerWord)
          .template add_to<Sums>(sums);
    }
    if constexpr (std::is_same_v<Sums, FloatSums>) {
      if (job.ending != nullptr) {
        store_ended(sums, job.ended_rows - row, *job.ending, reinterpret_cast<float*>(job.sums), row * job.sums_pitch,
                    job.sums_pitch);
        continue;
      }
    }
    store_sums(sums, job.sums + row * job.sums_pitch, job.sums_pitch);
  }
}

/// Adds some steps from `entry` on to the whole strip, and fetches the rows of those from `later` on.
template <typename Sums, int kPerWord, int... kSteps>
HWY_INLINE void add_to_strip(const StripJob& job, int64_t entry, int64_t later,
                             std::integer_sequence<int, kSteps...> /*steps*/) {
  using Step = ListedStep<kPerWord, 1>;
  constexpr int64_t kTileBytes = kSparseWidth * 4 / kPerWord;
  constexpr int64_t kTileLines = kPerWord * divide_up(kTileBytes, LS_ALIGNMENT);
  const int64_t row_bytes = job.width * 4 / kPerWord;
  Step steps[]{{job.lists, entry + int64_t{kSteps} * kPerWord, job.weights, row_bytes}...};
  Step later_steps[]{{job.lists, later + int64_t{kSteps} * kPerWord, job.weights, row_bytes}...};
  uint32_t* stored = job.sums;
  for (int64_t offset = 0; offset < row_bytes; offset += kTileBytes, stored += kSparseWidth) {
#pragma GCC unroll 4
    for (int64_t line = 0; line < kTileLines; ++line) {
      (__builtin_prefetch(later_steps[kSteps].rows[line % kPerWord] + offset + line / kPerWord * LS_ALIGNMENT, 0, 2),
       ...);
    }
    typename Sums::Sum sums[1][kSparseVectors];
    load_sums(stored, 0, sums);
    (steps[kSteps].template add_to<Sums>(sums, offset), ...);
    store_sums(sums, stored, 0);
  }
}

/// Memory bounds this, and gives most when several rows are read side by side.
template <typename Sums, int kPerWord>
HWY_FLATTEN void multiply_strip(const StripJob& shared_job) {
  constexpr int kRowsAtOnce = 8;
  const StripJob job = shared_job;
  const int64_t end = job.lists.starts[1];
  int64_t entry = 0;
  for (; entry + kRowsAtOnce <= end; entry += kRowsAtOnce) {
    add_to_strip<Sums, kPerWord>(job, entry, std::min(entry + kRowsAtOnce, end - kRowsAtOnce),
                                 std::make_integer_sequence<int, kRowsAtOnce / kPerWord>());
  }
  for (; entry < end; entry += kPerWord)
    add_to_strip<Sums, kPerWord>(job, entry, entry, std::integer_sequence<int, 0>());
}

template <typename Sums, int kPerWord>
constexpr SparseTiles kSparseTiles{multiply_panel<Sums, kPerWord>, multiply_strip<Sums, kPerWord>};

}  // namespace

SparseTiles sparse_tiles(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::Float:
      return kSparseTiles<FloatSums, 1>;
#if HWY_TARGET == HWY_AVX3
    case Arithmetic::Bf16Pairs:
      return kSparseTiles<Bf16PairSums, 2>;
#endif
    case Arithmetic::Pairs:
      return kSparseTiles<IntegerSums<dot_pairs>, 2>;
    case Arithmetic::Bytes:
      return kSparseTiles<IntegerSums<dot_bytes>, 4>;
    case Arithmetic::SmallBytes:
      return kSparseTiles<IntegerSums<kHasByteDot ? dot_bytes : dot_small_bytes>, 4>;
    default:
      return {};
  }
}

}  // namespace layerscope::cpu
