#pragma once

#include "engine/stepped/machines/machine.h"

namespace layerscope::stepped {

/// Reads a layer's input as a matrix with a row for each plane and position, and a column for each window element.
class WindowReader {
 public:
  WindowReader(const Workload& work, const Operands& operands);

  float at(int64_t group, int64_t row, int64_t element) const {
    return inputs_[group * group_size_ + rows_[row] + elements_[element]];
  }

 private:
  const std::vector<float>& inputs_;
  int64_t group_size_;
  std::vector<int64_t> rows_;
  std::vector<int64_t> elements_;
};

/// Where the sum of such a row lies in LayerRun::sums.
inline int64_t sum_index(const Workload& work, int64_t row, int64_t channel) {
  const int64_t positions = work.positions();
  return (row / positions * work.groups * work.outputs + channel) * positions + row % positions;
}

}  // namespace layerscope::stepped
