#include <type_traits>

#include "layers/fibers.h"
#include "layers/layers.h"

namespace layerscope::cpu {
namespace {

/// Streams bands of rows into partial sums, and then adds those up. Where a slab is one band, that is one phase.
template <ls_element kElement>
class ColumnSum : public kit::Kernel {
 public:
  explicit ColumnSum(const ls_problem& problem)
      : input_(problem.layers->inputs[0]),
        output_(problem.layers->outputs[0]),
        shape_(problem),
        mean_(problem.layers->as.reduce.kind == LS_REDUCE_MEAN),
        terms_(input_of(problem), output_of(problem), problem.layers->as.reduce.axes),
        encoder_(output_of(problem)),
        bands_(shape_.length, std::min(shape_.inner / 4, kItemWork / 64)),
        parts_(shape_.outer * bands_.items(), bands_.first(1) * shape_.inner / 4),
        slabs_(shape_.outer, bands_.items() * shape_.inner),
        partial_sums_(shared_scratch_bytes, shape_.outer * bands_.items() * pitch()),
        results_(thread_scratch_bytes, shape_.inner) {
    name = mean_ ? "mean" : "sum";
    phase_items = {parts_.items()};
    if (bands_.items() > 1) phase_items.push_back(slabs_.items());
  }

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const override {
    const Partition& units = phase == 0 ? parts_ : slabs_;
    for (int64_t unit = units.first(first_item); unit < units.first(end_item); ++unit) {
      if (phase == 0) sum_band(buffers, unit);
      if (phase == 1 || bands_.items() == 1) finish_slab(buffers, unit);
    }
  }

 private:
  static constexpr bool kCodes = kElement == LS_U8;
  using Lane = std::conditional_t<kCodes, int32_t, float>;

  int64_t pitch() const { return round_up(shape_.inner, LS_ALIGNMENT / sizeof(Lane)); }

  void sum_band(const ls_buffers& buffers, int64_t part) const {
    const int64_t band = part % bands_.items();
    const int64_t rows = bands_.first(band + 1) - bands_.first(band);
    const int64_t start = (part / bands_.items() * shape_.length + bands_.first(band)) * shape_.inner;
    Lane* sums = partial_sums_.in(buffers.shared_scratch) + part * pitch();
    int64_t column = 0;
    for (; column + 3 * kLanes < shape_.inner; column += 4 * kLanes)
      sum_columns<4>(buffers, start + column, rows, sums + column);
    for (; column + kLanes < shape_.inner; column += 2 * kLanes)
      sum_columns<2>(buffers, start + column, rows, sums + column);
    for (; column < shape_.inner; column += kLanes) sum_columns<1>(buffers, start + column, rows, sums + column);
  }

  template <int kVectors>
  void sum_columns(const ls_buffers& buffers, int64_t position, int64_t rows, Lane* to) const {
    const auto* from = static_cast<const Stored<kElement>*>(buffers.tensors[input_]) + position;
    Vector<Lane> sums[kVectors];
#pragma GCC unroll 4
    for (int index = 0; index < kVectors; ++index) sums[index] = start_of_sum(position + index * kLanes, rows);
    for (int64_t row = 0; row < rows; ++row, from += shape_.inner) {
#pragma GCC unroll 4
      for (int index = 0; index < kVectors; ++index) {
        if constexpr (kCodes)
          sums[index] += load_widened(from + index * kLanes);
        else
          sums[index] += load(from + index * kLanes);
      }
    }
#pragma GCC unroll 4
    for (int index = 0; index < kVectors; ++index) store(sums[index], to + index * kLanes);
  }

  /// Takes the zero points of all rows off at once.
  Vector<Lane> start_of_sum(int64_t position, int64_t rows) const {
    if constexpr (kCodes) {
      const Floats zeros = terms_.decoder().table().at(position).term(0);
      return hn::ConvertTo(kInts, zeros) * splat(static_cast<int32_t>(-rows));
    } else {
      return splat(0.0F);
    }
  }

  void finish_slab(const ls_buffers& buffers, int64_t slab) const {
    const int64_t bands = bands_.items();
    const Lane* sums = partial_sums_.in(buffers.shared_scratch) + slab * bands * pitch();
    float* results = results_.in(buffers.thread_scratch);
    generate(results, shape_.inner, [&](int64_t column) {
      std::conditional_t<kCodes, ExactSum, FloatSum> total;
      for (int64_t band = 0; band < bands; ++band) total.add(load(sums + band * pitch() + column));
      return total.result();
    });
    terms_.scale(results, slab * shape_.inner, shape_.inner);
    if (mean_) divide(results, shape_.inner, shape_.length);
    encoder_.encode(results, buffers.tensors[output_], slab * shape_.inner, shape_.inner);
  }

  int32_t input_;
  int32_t output_;
  FiberShape shape_;
  bool mean_;
  SumTerms terms_;
  Encoder encoder_;
  Partition bands_;  ///< of one slab's rows
  Partition parts_;  ///< of all slabs' bands
  Partition slabs_;
  Scratch<Lane> partial_sums_;
  Scratch<float> results_;
};

}  // namespace

KernelPointer prepare_column_sum(const ls_problem& problem) {
  const ls_reduce& layer = problem.layers->as.reduce;
  const ls_tensor& input = input_of(problem);
  const FiberShape shape(problem);
  if (layer.kind > LS_REDUCE_MEAN || shape.inner == 1 || shape.length == 0) return nullptr;
  if (input.format.element == LS_F32) return std::make_unique<ColumnSum<LS_F32>>(problem);
  const bool scales_by_column = input.format.count == 1 || input.format.axis == kit::innermost_axis(input);
  if (input.format.element != LS_U8 || !scales_by_column || !has_one_scale_over(input.format, layer.axes))
    return nullptr;
  return std::make_unique<ColumnSum<LS_U8>>(problem);
}

}  // namespace layerscope::cpu
