#include "operand.h"

namespace layerscope::reference {

Operand::Operand(const ls_problem& problem, int32_t slot)
    : slot_(slot), tensor_(problem.tensors[slot]), format_(tensor_.format), strides_(kit::strides(tensor_)) {}

Index Operand::moved(Index index, ls_axes axes, int64_t position) const {
  for (int axis = axes.last; axis >= axes.first; --axis) {
    index[axis] = position % size(axis);
    position /= size(axis);
  }
  return index;
}

int64_t Operand::position_of(const Index& index, ls_axes axes) const {
  int64_t position = 0;
  for (int axis = axes.first; axis <= axes.last; ++axis) position = position * size(axis) + index[axis];
  return position;
}

Index Operand::broadcast(Index index) const {
  for (int axis = 0; axis < rank(); ++axis) {
    if (size(axis) == 1) index[axis] = 0;
  }
  return index;
}

bool Operand::has_one_scale_over(ls_axes axes) const {
  const ls_format& format = tensor_.format;
  return has_codes() && (format.count == 1 || format.axis < axes.first || format.axis > axes.last);
}

float Operand::unscaled(const ls_buffers& buffers, const Index& index) const {
  if (!has_codes()) return value(buffers, index);
  const ls_format format = format_.view();
  const int32_t code = kit::load_code(format, buffers.tensors[slot_], offset(index));
  return static_cast<float>(code - kit::zero_of(format, channel(index)));
}

Index Operand::start_of(int64_t piece) const {
  Index index{};
  index[kit::innermost_axis(tensor_)] = piece % pieces_in_row() * kPieceLength;
  int64_t row = piece / pieces_in_row();
  for (int depth = rank() - 2; depth >= 0; --depth) {
    const int axis = kit::axis_at_depth(tensor_, depth);
    index[axis] = row % size(axis);
    row /= size(axis);
  }
  return index;
}

int64_t Operand::offset(const Index& index) const {
  int64_t offset = 0;
  for (int axis = 0; axis < rank(); ++axis) offset += index[axis] * strides_[axis];
  return offset;
}

}  // namespace layerscope::reference
