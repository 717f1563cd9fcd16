#pragma once

#include "operand.h"

namespace layerscope::reference {

/// The elements of a tensor that differ from one of them only along `axes`, in row-major order.
class Group {
 public:
  Group(const ls_buffers& buffers, const Operand& tensor, ls_axes axes, const Index& member)
      : buffers_(buffers), tensor_(tensor), axes_(axes), member_(member) {}

  int64_t size() const { return tensor_.size(axes_); }
  Index index(int64_t position) const { return tensor_.moved(member_, axes_, position); }
  float operator()(int64_t position) const { return tensor_.value(buffers_, index(position)); }

  /// The first position of the largest value for `direction` 1, or of the smallest for −1.
  int64_t extreme(float direction) const {
    int64_t best = 0;
    for (int64_t position = 1; position < size(); ++position) {
      if ((*this)(position)*direction > (*this)(best)*direction) best = position;
    }
    return best;
  }

 private:
  const ls_buffers& buffers_;
  const Operand& tensor_;
  ls_axes axes_;
  Index member_;
};

}  // namespace layerscope::reference
