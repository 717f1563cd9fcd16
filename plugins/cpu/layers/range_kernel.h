#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/problem.h"
#include "base/simd.h"

namespace layerscope::cpu {

/// Elements that are read, combined and written in a few microseconds.
inline constexpr int64_t kItemWork = 16384;

/// Units of work, such as elements or pixels, dealt evenly into items.
class Partition {
 public:
  Partition() = default;
  /// `unit_work` counts as kItemWork does. An item's units are a multiple of `multiple`.
  Partition(int64_t units, int64_t unit_work, int64_t multiple = 1) : units_(units) {
    const int64_t wanted = std::max<int64_t>(kItemWork / std::max<int64_t>(unit_work, 1), 1);
    step_ = round_up(std::max<int64_t>(divide_up(units, std::max<int64_t>(units / wanted, 1)), 1), multiple);
  }

  int64_t items() const { return divide_up(units_, step_); }
  int64_t first(int64_t item) const { return std::min(item * step_, units_); }

 private:
  int64_t units_ = 0;
  int64_t step_ = 1;
};

/// A kernel of one layer, one output and one phase.
class RangeKernel : public kit::Kernel {
 public:
  void run(const ls_buffers& buffers, int /*phase*/, int64_t first_item, int64_t end_item) const final {
    for (int64_t item = first_item; item < end_item; ++item) {
      run_range(buffers, partition_.first(item), partition_.first(item + 1));
    }
  }

 protected:
  RangeKernel(const ls_problem& problem, const char* kernel_name)
      : inputs_(problem.layers->inputs, problem.layers->inputs + problem.layers->input_count),
        output_(problem.layers->outputs[0]) {
    name = kernel_name;
  }

  void share_units(int64_t units, int64_t unit_work, int64_t multiple = 1) {
    partition_ = Partition(units, unit_work, multiple);
    phase_items = {partition_.items()};
  }
  /// The units are the positions of `tensor`, and items start on cache lines.
  void share_elements(const ls_tensor& tensor, int64_t element_work = 1) {
    share_units(kit::element_count(tensor), element_work, LS_ALIGNMENT);
  }

  const void* input(const ls_buffers& buffers, size_t index = 0) const { return buffers.tensors[inputs_[index]]; }
  void* output(const ls_buffers& buffers) const { return buffers.tensors[output_]; }

 private:
  virtual void run_range(const ls_buffers& buffers, int64_t first, int64_t end) const = 0;

  std::vector<int32_t> inputs_;
  int32_t output_;
  Partition partition_;
};

/// Calls `visit(position, count)` for first…end − 1 in blocks of at most `most`.
template <typename Visit>
HWY_INLINE void for_each_block(int64_t first, int64_t end, int64_t most, Visit visit) {
  for (; first < end; first += most) visit(first, std::min(most, end - first));
}

/// Calls `visit(row, column, count)` for first…end − 1 in parts of at most `most` that each lie in one row.
template <typename Visit>
HWY_INLINE void for_each_row_part(int64_t first, int64_t end, int64_t row_length, int64_t most, Visit visit) {
  int64_t row = first / row_length;
  int64_t column = first % row_length;
  while (first < end) {
    const int64_t count = std::min({most, end - first, row_length - column});
    visit(row, column, count);
    first += count;
    column += count;
    if (column == row_length) {
      column = 0;
      ++row;
    }
  }
}

inline void fill(float* to, int64_t count, float value) {
  generate(to, count, [vector = splat(value)](int64_t /*index*/) { return vector; });
}

/// For short runs too, where calling memcpy would cost more than copying.
template <typename Lane>
HWY_INLINE void copy(const Lane* from, Lane* to, int64_t count) {
  generate(to, count, [from](int64_t index) { return load(from + index); });
}

}  // namespace layerscope::cpu
