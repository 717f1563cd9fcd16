#include <array>
#include <type_traits>

#include "layers/fibers.h"
#include "layers/layers.h"

namespace layerscope::cpu {
namespace {

/// Some rows of a slab. Positions count as kit::strides does.
struct RowBand {
  const void* data;
  int64_t start;
  int64_t rows;
  int64_t pitch;
  int64_t columns;
  int32_t lowest;
};

/// Writes floats, or for codes their int32 bits.
template <ls_element kElement, bool kLargest, int kVectors>
HWY_INLINE void reduce_vectors(const RowBand& band, int64_t column, float* to) {
  const auto at = [&](int64_t position) {
    if constexpr (kElement == LS_U8 || kElement == LS_I16 || kElement == LS_BIT) {
      return load_codes(kElement, band.lowest, band.data, position);
    } else {
      return load_elements<kElement>(static_cast<const Stored<kElement>*>(band.data) + position);
    }
  };
  using Lane = hn::TFromV<decltype(at(0))>;
  std::conditional_t<kLargest, Largest<Lane>, Sum<Lane>> results[kVectors];
  for (int64_t row = 0, position = band.start + column; row < band.rows; ++row, position += band.pitch) {
#pragma GCC unroll 4
    for (int index = 0; index < kVectors; ++index) results[index].add(at(position + index * kLanes));
  }
#pragma GCC unroll 4
  for (int index = 0; index < kVectors; ++index)
    store(hn::BitCast(kFloats, results[index].result()), to + column + index * kLanes);
}

template <ls_element kElement, bool kLargest>
void reduce_band(const RowBand band, float* to) {
  int64_t column = 0;
  for (; column + 3 * kLanes < band.columns; column += 4 * kLanes)
    reduce_vectors<kElement, kLargest, 4>(band, column, to);
  for (; column + kLanes < band.columns; column += 2 * kLanes) reduce_vectors<kElement, kLargest, 2>(band, column, to);
  if (column < band.columns) reduce_vectors<kElement, kLargest, 1>(band, column, to);
}

using BandReducer = void (*)(RowBand band, float* to);

template <bool kLargest>
BandReducer band_reducer(ls_element element) {
  return std::array{
      reduce_band<LS_F32, kLargest>, reduce_band<LS_BF16, kLargest>, reduce_band<LS_F16, kLargest>,
      reduce_band<LS_U8, kLargest>,  reduce_band<LS_I16, kLargest>,  reduce_band<LS_BIT, kLargest>}[element];
}

/// Streams bands of rows into partial results, and then joins those. Where a slab is one band, that is one phase.
class ColumnReduction : public kit::Kernel {
 public:
  ColumnReduction(const ls_problem& problem, const ls_tensor& input)
      : input_(problem.layers->inputs[0]),
        output_(problem.layers->outputs[0]),
        shape_(problem),
        kind_(problem.layers->as.reduce.kind),
        lowest_(input.format.lowest),
        row_pitch_(shape_.inner / kit::row_length(input) * kit::row_pitch(input)),
        reduce_(kind_ == LS_REDUCE_MAX ? band_reducer<true>(input.format.element)
                                       : band_reducer<false>(input.format.element)),
        terms_(input, output_of(problem), problem.layers->as.reduce.axes),
        encoder_(output_of(problem)),
        // Bands of at most 16,384 rows keep the sums of any codes within 32 bits.
        bands_(shape_.length, std::clamp<int64_t>(shape_.inner / 4, 2, kItemWork / 64)),
        parts_(shape_.outer * bands_.items(), bands_.first(1) * shape_.inner / 4),
        slabs_(shape_.outer, bands_.items() * shape_.inner),
        partial_results_(shared_scratch_bytes, shape_.outer * bands_.items() * pitch()),
        results_(thread_scratch_bytes, shape_.inner) {
    name = std::array{"sum", "mean", "largest"}[kind_];
    phase_items = {parts_.items()};
    if (bands_.items() > 1) phase_items.push_back(slabs_.items());
  }

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const override {
    const Partition& units = phase == 0 ? parts_ : slabs_;
    for (int64_t unit = units.first(first_item); unit < units.first(end_item); ++unit) {
      if (phase == 0) reduce_part(buffers, unit);
      if (phase == 1 || bands_.items() == 1) finish_slab(buffers, unit);
    }
  }

 private:
  int64_t pitch() const { return round_up(shape_.inner, LS_ALIGNMENT / sizeof(float)); }

  void reduce_part(const ls_buffers& buffers, int64_t part) const {
    const int64_t band = part % bands_.items();
    const int64_t rows = bands_.first(band + 1) - bands_.first(band);
    const int64_t first_row = part / bands_.items() * shape_.length + bands_.first(band);
    float* results = partial_results_.in(buffers.shared_scratch) + part * pitch();
    reduce_({buffers.tensors[input_], first_row * row_pitch_, rows, row_pitch_, shape_.inner, lowest_}, results);
    if (terms_.exact()) remove_zero_points(reinterpret_cast<int32_t*>(results), kind_ == LS_REDUCE_MAX ? 1 : rows);
  }

  void remove_zero_points(int32_t* codes, int64_t times) const {
    for (int64_t done = 0; done < shape_.inner;) {
      const AxisTable::Run table = terms_.decoder().table().at(done);
      const int64_t length = std::min(shape_.inner - done, table.length);
      generate(codes + done, length, [=](int64_t index) {
        return load(codes + done + index) - round_to_ints(table.term(index)) * splat(static_cast<int32_t>(times));
      });
      done += length;
    }
  }

  /// Of one vector of columns, over all bands.
  HWY_INLINE Floats joined(const float* partial) const {
    ExactSum exact;
    Floats result = splat(kind_ == LS_REDUCE_MAX ? -kit::kInfinity : 0.0F);
    for (int64_t band = bands_.items(); band > 0; --band, partial += pitch()) {
      const Floats part = load(partial);
      if (kind_ == LS_REDUCE_MAX) {
        result = greater_of(terms_.exact() ? to_floats(hn::BitCast(kInts, part)) : part, result);
      } else if (terms_.exact()) {
        exact.add(hn::BitCast(kInts, part));
      } else {
        result += part;
      }
    }
    return kind_ != LS_REDUCE_MAX && terms_.exact() ? exact.result() : result;
  }

  void finish_slab(const ls_buffers& buffers, int64_t slab) const {
    const float* partial = partial_results_.in(buffers.shared_scratch) + slab * bands_.items() * pitch();
    float* results = results_.in(buffers.thread_scratch);
    generate(results, shape_.inner, [&](int64_t column) { return joined(partial + column); });
    terms_.scale(results, slab * shape_.inner, shape_.inner);
    if (kind_ == LS_REDUCE_MEAN) divide(results, shape_.inner, shape_.length);
    encoder_.encode(results, buffers.tensors[output_], slab * shape_.inner, shape_.inner);
  }

  int32_t input_;
  int32_t output_;
  FiberShape shape_;
  ls_reduce_kind kind_;
  int32_t lowest_;
  int64_t row_pitch_;
  BandReducer reduce_;
  SumTerms terms_;
  Encoder encoder_;
  Partition bands_;  ///< of one slab's rows
  Partition parts_;  ///< of all slabs' bands
  Partition slabs_;
  Scratch<float> partial_results_;
  Scratch<float> results_;
};

}  // namespace

KernelPointer prepare_column_reduction(const ls_problem& problem) {
  const ls_reduce& layer = problem.layers->as.reduce;
  const ls_tensor& input = input_of(problem);
  const FiberShape shape(problem);
  if (layer.kind > LS_REDUCE_MAX || shape.inner == 1 || shape.length == 0) return nullptr;
  if (kit::row_pitch(input) != kit::row_length(input) && shape.inner != kit::row_length(input)) return nullptr;
  if (kit::is_per_channel(input.format) &&
      (input.format.axis != kit::innermost_axis(input) || !has_one_scale_over(input.format, layer.axes))) {
    return nullptr;
  }
  return std::make_unique<ColumnReduction>(problem, input);
}

}  // namespace layerscope::cpu
