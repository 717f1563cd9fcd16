#include "matmul/matmul.h"

#include <string>

#include "layers/range_kernel.h"
#include "matmul/factors.h"
#include "product/weight_bounds.h"

namespace layerscope::cpu {
namespace {

/// For each matrix of the output, the one of `input` that it reads.
std::vector<int64_t> broadcast_matrices(const ls_tensor& input, const ls_tensor& output) {
  std::vector<int64_t> matrices{0};
  for (int axis = 0; axis < output.rank - 2; ++axis) {
    std::vector<int64_t> longer;
    for (const int64_t outer : matrices) {
      for (int64_t index = 0; index < output.shape[axis]; ++index) {
        longer.push_back(outer * input.shape[axis] + index % input.shape[axis]);
      }
    }
    matrices = std::move(longer);
  }
  return matrices;
}

/// Phase 0 stages the left input. In phase 1, a piece packs a panel of the right input and runs a band of rows past it.
class MatMul final : public kit::Kernel {
 public:
  MatMul(const ls_problem& problem, const ls_tensor& left, const ls_tensor& right, const ls_tensor& output)
      : slots_{problem.layers->inputs[0], problem.layers->inputs[1], problem.layers->outputs[0]},
        method_(left, right),
        left_(left, method_, shared_scratch_bytes),
        right_(right, method_, thread_scratch_bytes),
        encoder_(output),
        scale_(method_.exact ? left.format.scale[0] * right.format.scale[0] : 1),
        rows_(output.shape[output.rank - 2]),
        columns_(kit::row_length(output)),
        panels_(divide_up(columns_, kPanelWidth)),
        left_matrices_(broadcast_matrices(left, output)),
        right_matrices_(broadcast_matrices(right, output)),
        sums_(thread_scratch_bytes, kRowsAtOnce * kPanelWidth),
        totals_(thread_scratch_bytes, method_.wide ? kRowsAtOnce * kPanelWidth : 0) {
    name = std::string("matmul ") + name_of(method_.arithmetic) + (method_.wide ? " wide" : "");
    emulated =
        method_.arithmetic == Arithmetic::Float && left.format.element != LS_F32 && right.format.element != LS_F32;
    for (int64_t step = 0; step < method_.steps; ++step) step_offsets_.push_back(static_cast<int32_t>(4 * step));
    for (int64_t row = 0; row < kRowsAtOnce; ++row) row_offsets_.push_back(static_cast<int32_t>(row * left_.pitch()));

    const int64_t whole_panels = std::ssize(left_matrices_) * panels_;
    const int64_t wanted_bands = problem.threads == 1 ? 1 : divide_up(kPiecesPerThread * problem.threads, whole_panels);
    band_rows_ = round_up(divide_up(rows_, wanted_bands), 2 * kRowsAtOnce);
    bands_ = divide_up(rows_, band_rows_);
    const int64_t piece_work = std::min(band_rows_, rows_) * std::min(kPanelWidth, columns_) * (method_.steps / 4 + 1);
    staging_ = Partition(left_.needs_staging() ? kit::row_count(left) : 0, method_.inner + kLanes);
    pieces_ = Partition(whole_panels * bands_, piece_work);
    phase_items = {staging_.items(), pieces_.items()};
  }

  void run(const ls_buffers& buffers, int phase, int64_t first_item, int64_t end_item) const override {
    if (phase == 0) {
      return left_.stage(buffers.tensors[slots_[0]], buffers.shared_scratch, staging_.first(first_item),
                         staging_.first(end_item));
    }
    for (int64_t piece = pieces_.first(first_item); piece < pieces_.first(end_item); ++piece) {
      run_piece(buffers, piece / panels_ / bands_, piece / panels_ % bands_ * band_rows_,
                piece % panels_ * kPanelWidth);
    }
  }

 private:
  static constexpr int64_t kRowsAtOnce = 24;
  static constexpr int64_t kPiecesPerThread = 4;

  void run_piece(const ls_buffers& buffers, int64_t matrix, int64_t first_row, int64_t column) const {
    const int64_t width = std::min(kPanelWidth, columns_ - column);
    right_.pack(buffers.tensors[slots_[1]], buffers.thread_scratch, right_matrices_[matrix] * method_.inner, column,
                width);
    TileJob job{.row_offsets = row_offsets_.data(),
                .step_offsets = step_offsets_.data(),
                .sums = sums_.in(buffers.thread_scratch),
                .sums_pitch = round_up(width, kLanes)};
    right_.select(buffers.thread_scratch, 0, 0, job);
    const TileFunction tile = tile_function(method_.arithmetic, static_cast<int>(job.sums_pitch / kLanes));
    for_each_block(first_row, std::min(first_row + band_rows_, rows_), kRowsAtOnce, [&](int64_t row, int64_t count) {
      const int64_t left_row = left_matrices_[matrix] * rows_ + row;
      job.input = left_.row(buffers.tensors[slots_[0]], buffers.shared_scratch, left_row);
      job.rows = count;
      method_.wide ? multiply_wide(tile, job, buffers.thread_scratch) : tile(job);
      for (int64_t index = 0; index < count; ++index) {
        finish_row(job.sums + index * job.sums_pitch, left_.term(buffers.shared_scratch, left_row + index),
                   buffers.tensors[slots_[2]], (matrix * rows_ + row + index) * columns_ + column, width);
      }
    });
  }

  /// Leaves floats in the job's sums.
  void multiply_wide(TileFunction tile, TileJob job, void* scratch) const {
    const int64_t count = job.rows * job.sums_pitch;
    const auto* parts = reinterpret_cast<const int32_t*>(job.sums);
    int64_t* totals = totals_.in(scratch);
    std::fill_n(totals, count, 0);
    for (int64_t step = 0; step < method_.steps; step += method_.stretch) {
      job.step_offsets = &step_offsets_[step];
      for (const int part : {0, 1}) {
        right_.select(scratch, step, part, job);
        tile(job);
        for (int64_t index = 0; index < count; ++index) totals[index] += int64_t{parts[index]} << (8 * part);
      }
    }
    std::transform(totals, totals + count, reinterpret_cast<float*>(job.sums),
                   [](int64_t total) { return static_cast<float>(total); });
  }

  HWY_INLINE void finish_row(uint32_t* sums, int32_t term, void* output, int64_t position, int64_t width) const {
    const bool integers = method_.exact && !method_.wide;
    auto* spare = reinterpret_cast<float*>(sums);
    encoder_.produce(output, position, width, spare, [=, scale = splat(scale_)](int64_t index) {
      const Floats sum = load(spare + index);
      return (integers ? to_floats(hn::BitCast(kInts, sum) + splat(term)) : sum) * scale;
    });
  }

  std::array<int32_t, 3> slots_;
  MatMulMethod method_;
  LeftRows left_;
  RightPanels right_;
  Encoder encoder_;
  float scale_;
  int64_t rows_;
  int64_t columns_;
  int64_t panels_;
  std::vector<int64_t> left_matrices_;
  std::vector<int64_t> right_matrices_;
  Scratch<uint32_t> sums_;
  Scratch<int64_t> totals_;
  std::vector<int32_t> step_offsets_;
  std::vector<int32_t> row_offsets_;
  int64_t band_rows_;
  int64_t bands_;
  Partition staging_;
  Partition pieces_;
};

}  // namespace

KernelPointer prepare_matmul(const ls_problem& problem) {
  return std::make_unique<MatMul>(problem, input_of(problem, 0), input_of(problem, 1), output_of(problem));
}

}  // namespace layerscope::cpu
