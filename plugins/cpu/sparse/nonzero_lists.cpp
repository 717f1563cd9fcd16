#include "sparse/nonzero_lists.h"

#include <layerscope/tensor_layout.h>

#include <array>
#include <bit>

namespace layerscope::cpu {
namespace {

// A compressor loads a chunk of channels, marks those that are not zero, and stores the marked ones side by side. It
// may write a whole vector.

/// For each byte, the positions of its set bits.
constexpr auto kSetBits = [] {
  std::array<std::array<uint8_t, 8>, 256> positions{};
  for (size_t bits = 0; bits < positions.size(); ++bits) {
    for (uint8_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((bits >> bit & 1) != 0) positions[bits][count++] = bit;
    }
  }
  return positions;
}();

/// Highway 1.0.3 has this too, but copies its table to the stack for each vector.
template <typename Input, typename Operand>
struct TableCompressor {
  using Marks = uint64_t;
  static constexpr int64_t kLength = std::min<int64_t>(kLanesOf<Operand>, 8);
  using Chunk = hn::CappedTag<Operand, kLength>;

  template <typename Narrow>
  HWY_INLINE static hn::Vec<Chunk> chunk(const Narrow* from) {
    if constexpr (sizeof(Narrow) == sizeof(Operand)) {
      return hn::LoadU(Chunk(), from);
    } else {
      return hn::PromoteTo(Chunk(), hn::LoadU(hn::Rebind<Narrow, Chunk>(), from));
    }
  }
  HWY_INLINE static Marks marks(hn::Vec<Chunk> any, int64_t count) {
    uint64_t zeros = 0;
    hn::StoreMaskBits(Chunk(), any == hn::Zero(Chunk()), reinterpret_cast<uint8_t*>(&zeros));
    return ~zeros & ((uint64_t{1} << std::min(count, kLength)) - 1);
  }
  HWY_INLINE static void store_values(hn::Vec<Chunk> values, Marks marks, Operand* to) {
    hn::Vec<Chunk> lanes = chunk(kSetBits[marks].data());
    if constexpr (sizeof(Operand) == 4) {
      store(hn::TableLookupLanes(values, hn::IndicesFromVec(Chunk(), lanes)), to);
    } else {
      if constexpr (sizeof(Operand) == 2) lanes = lanes * hn::Set(Chunk(), 0x0202) + hn::Set(Chunk(), 0x0100);
      store(hn::TableLookupBytes(values, lanes), to);
    }
  }
  HWY_INLINE static void store_indices(int32_t first, Marks marks, uint8_t* to) {
    const uint64_t indices = std::bit_cast<uint64_t>(kSetBits[marks]) + first * uint64_t{0x0101010101010101};
    std::memcpy(to, &indices, sizeof indices);
  }
};

#if HWY_TARGET == HWY_AVX3

/// Not every processor with VNNI compresses bytes and halves, so this is assembly behind a check. Merging into the
/// source spares AMD's cores a wait for the destination's last value.
template <typename Lane, typename Operand>
struct NativeCompressor {
  using Marks = __mmask64;
  static constexpr int64_t kLength = kLanesOf<Lane>;

  HWY_INLINE static Vector<Lane> chunk(const Lane* from) { return load(from); }
  HWY_INLINE static Marks marks(Vector<Lane> any, int64_t count) {
    const Marks inside = _bzhi_u64(~uint64_t{0}, std::min(count, kLength));
    if constexpr (sizeof(Lane) == 1) return _mm512_mask_test_epi8_mask(inside, any.raw, any.raw);
    if constexpr (sizeof(Lane) == 2) return _mm512_mask_test_epi16_mask(inside, any.raw, any.raw);
    return _mm512_mask_test_epi32_mask(inside, any.raw, any.raw);
  }
  HWY_INLINE static void store_values(Vector<Lane> chunk, Marks marks, Lane* to) {
    if constexpr (sizeof(Lane) == 1) asm("vpcompressb %0, %0%{%1%}" : "+v"(chunk.raw) : "Yk"(marks));
    if constexpr (sizeof(Lane) == 2) asm("vpcompressw %0, %0%{%1%}" : "+v"(chunk.raw) : "Yk"(marks));
    if constexpr (sizeof(Lane) == 4) asm("vpcompressd %0, %0%{%1%}" : "+v"(chunk.raw) : "Yk"(marks));
    store(chunk, to);
  }
  HWY_INLINE static void store_indices(int32_t first, Marks marks, uint8_t* to) {
    constexpr hn::CappedTag<uint8_t, kLength> kIndices;
    auto indices = hn::Iota(kIndices, 0) + hn::Set(kIndices, static_cast<uint8_t>(first));
    asm("vpcompressb %0, %0%{%1%}" : "+v"(indices.raw) : "Yk"(marks));
    store(indices, to);
  }
};

#endif

template <template <typename, typename> typename Kind, typename Input, typename Operand, int kRows>
HWY_FLATTEN void list_groups(const ListJob& shared_job) {
  using Compressor = Kind<Input, Operand>;
  const ListJob job = shared_job;
  const auto values_at = [&](int row, int64_t entry) {
    return reinterpret_cast<Operand*>(job.lists.values + row * job.lists.values_pitch) + entry;
  };
  constexpr bool kFetchesAhead = kRows > 1 && Compressor::kLength * sizeof(Input) >= LS_ALIGNMENT / 2;
  int64_t entry = 0;
  job.lists.starts[0] = 0;
  for (int64_t group = 0; group < job.groups; ++group) {
    int64_t column = 0;
    for (const Piece piece : job.pieces) {
      const uint8_t* const* pixels = job.pixels + piece.tap * job.tap_pitch + group * kRows;
      const auto input_of = [&](int64_t row) { return reinterpret_cast<const Input*>(pixels[row]) + piece.channel; };
      const Input* inputs[kRows];
#pragma GCC unroll 4
      for (int row = 0; row < kRows; ++row) inputs[row] = input_of(row);
      for (int64_t done = 0; done < piece.count; done += Compressor::kLength) {
#pragma GCC unroll 4
        for (int row = 0; kFetchesAhead && row < kRows; ++row)
          __builtin_prefetch(input_of(kListedRowsAhead + row) + done);
        decltype(Compressor::chunk(inputs[0])) chunks[kRows];
        auto any = chunks[0] = Compressor::chunk(inputs[0] + done);
#pragma GCC unroll 4
        for (int row = 1; row < kRows; ++row) any |= chunks[row] = Compressor::chunk(inputs[row] + done);
        const auto marks = Compressor::marks(any, piece.count - done);
#pragma GCC unroll 4
        for (int row = 0; row < kRows; ++row) Compressor::store_values(chunks[row], marks, values_at(row, entry));
        Compressor::store_indices(static_cast<int32_t>(column + done), marks, job.lists.indices + entry);
        entry += std::popcount(uint64_t{marks});
      }
      column += piece.count;
    }
    if constexpr (sizeof(Operand) < 4) {
      std::memset(job.lists.indices + entry, 0, 4);
#pragma GCC unroll 4
      for (int row = 0; row < kRows; ++row) std::memset(values_at(row, entry), 0, 4);
      entry = round_up(entry, 4 / sizeof(Operand));
    }
    job.lists.starts[group + 1] = static_cast<int32_t>(entry);
  }
}

template <template <typename, typename> typename Kind, typename Input, typename Operand = Input>
Lister lister_of(int group_rows) {
  constexpr int64_t kLength = Kind<Input, Operand>::kLength;
  if (group_rows == 1) return {list_groups<Kind, Input, Operand, 1>, kLength};
  if (group_rows == 2) return {list_groups<Kind, Input, Operand, 2>, kLength};
  if constexpr (sizeof(Operand) == 1) {
    if (group_rows == 3) return {list_groups<Kind, Input, Operand, 3>, kLength};
  }
  return {};
}

template <template <typename, typename> typename Kind>
Lister lister_of_same(ls_element element, int group_rows) {
  if (element == LS_F32) return lister_of<Kind, int32_t>(group_rows);
  return element == LS_U8 ? lister_of<Kind, uint8_t>(group_rows) : lister_of<Kind, uint16_t>(group_rows);
}

}  // namespace

ListLayout::ListLayout(int64_t groups, int group_rows, int64_t columns, ls_element operand) {
  const int64_t entries = groups * round_up(columns, 4);
  // The extra line takes the whole vectors that are stored last, and keeps the streams in different sets of the cache.
  const auto room_for = [](int64_t bytes) { return round_up(bytes, LS_ALIGNMENT) + LS_ALIGNMENT; };
  indices_ = room_for(groups * 4);
  values_ = indices_ + room_for(entries);
  values_pitch_ = room_for(entries * kit::element_bits(operand) / 8);
  bytes_ = values_ + group_rows * values_pitch_;
}

Lister lister_for(ls_element input, ls_element operand, int group_rows) {
  if (input == LS_U8 && operand == LS_I16) return lister_of<TableCompressor, uint8_t, uint16_t>(group_rows);
  if (input != operand || input == LS_BIT) return {};
#if HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_supports("avx512vbmi2")) return lister_of_same<NativeCompressor>(input, group_rows);
#endif
  return lister_of_same<TableCompressor>(input, group_rows);
}

}  // namespace layerscope::cpu
