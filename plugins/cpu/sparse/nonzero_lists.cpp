#include "sparse/nonzero_lists.h"

#include <layerscope/tensor_layout.h>

#include <bit>

#include "base/elements.h"

namespace layerscope::cpu {
namespace {

// A compressor loads a chunk of channels, marks those that are not zero, and stores the marked ones side by side. It
// may write a whole vector.

template <typename Input, typename Operand>
struct WideningCompressor {
  using Marks = hn::Mask<Tag<int32_t>>;
  static constexpr int64_t kLength = kLanes;

  HWY_INLINE static Ints chunk(const Input* from) {
    if constexpr (sizeof(Input) == 4) {
      return load(from);
    } else {
      return load_widened(from);
    }
  }
  HWY_INLINE static Marks marks(Ints any, int64_t count) {
    return hn::AndNot(any == hn::Zero(kInts), hn::FirstN(kInts, std::min(count, kLength)));
  }
  HWY_INLINE static int64_t count(Marks marks) { return static_cast<int64_t>(hn::CountTrue(kInts, marks)); }
  HWY_INLINE static void store_values(Ints chunk, Marks marks, Operand* to) {
    if constexpr (sizeof(Operand) == 4) {
      store(hn::Compress(chunk, marks), to);
    } else {
      store_narrowed(hn::Compress(chunk, marks), to);
    }
  }
  HWY_INLINE static void store_indices(int32_t first, Marks marks, uint8_t* to) {
    store_narrowed(hn::Compress(hn::Iota(kInts, 0) + splat(first), marks), to);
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
  HWY_INLINE static int64_t count(Marks marks) { return std::popcount(uint64_t{marks}); }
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
        for (int row = 0; kRows > 1 && row < kRows; ++row) __builtin_prefetch(input_of(kListedRowsAhead + row) + done);
        decltype(Compressor::chunk(nullptr)) chunks[kRows];
        auto any = chunks[0] = Compressor::chunk(inputs[0] + done);
#pragma GCC unroll 4
        for (int row = 1; row < kRows; ++row) any |= chunks[row] = Compressor::chunk(inputs[row] + done);
        const auto marks = Compressor::marks(any, piece.count - done);
#pragma GCC unroll 4
        for (int row = 0; row < kRows; ++row) Compressor::store_values(chunks[row], marks, values_at(row, entry));
        Compressor::store_indices(static_cast<int32_t>(column + done), marks, job.lists.indices + entry);
        entry += Compressor::count(marks);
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
  if (input == LS_U8 && operand == LS_I16) return lister_of<WideningCompressor, uint8_t, uint16_t>(group_rows);
  if (input != operand || input == LS_BIT) return {};
#if HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_supports("avx512vbmi2")) return lister_of_same<NativeCompressor>(input, group_rows);
#endif
  return lister_of_same<WideningCompressor>(input, group_rows);
}

}  // namespace layerscope::cpu
