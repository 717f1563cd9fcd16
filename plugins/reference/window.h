#pragma once

#include <layerscope/plugin.h>

#include "operand.h"

namespace layerscope::reference {

inline constexpr int kWindowAxes = 3;

inline ls_axes spatial_axes(const Operand& tensor) { return {2, tensor.rank() - 1}; }

/// The axis of an ls_window that belongs to a tensor's spatial axis.
inline int window_axis(const Operand& tensor, int axis) { return axis + kWindowAxes - tensor.rank(); }

inline int64_t tap_count(const ls_window& window) {
  return int64_t{window.kernel[0]} * window.kernel[1] * window.kernel[2];
}

/// Calls `visit(tap, input index)` in row-major order for each tap that reads the input, starting from the output's
/// `index`. `source(window axis, output position, tap, input size)` gives the position that is read, or −1 for none.
template <typename Source, typename Visit>
void for_each_tap(const ls_window& window, const Operand& input, const Index& index, const Source& source,
                  const Visit& visit) {
  Index read = index;
  const auto place = [&](int along, int64_t tap) {
    const int axis = along + input.rank() - kWindowAxes;
    if (axis < 2) return true;
    read[axis] = source(along, index[axis], tap, input.size(axis));
    return read[axis] >= 0;
  };
  for (int64_t layer = 0; layer < window.kernel[0]; ++layer) {
    if (!place(0, layer)) continue;
    for (int64_t row = 0; row < window.kernel[1]; ++row) {
      if (!place(1, row)) continue;
      for (int64_t column = 0; column < window.kernel[2]; ++column) {
        if (place(2, column)) visit((layer * window.kernel[1] + row) * window.kernel[2] + column, read);
      }
    }
  }
}

/// Where a tap lies before padding is considered.
inline int64_t tap_position(const ls_window& window, int along, int64_t position, int64_t tap) {
  return position * window.stride[along] + tap * window.dilation[along] - window.pad_begin[along];
}

}  // namespace layerscope::reference
