#pragma once

#include <layerscope/plugin.h>

#include "kernels/parameters.h"

namespace layerscope::opencl {

/// The tensor's axis that is axis `along` of a window, or −1 if it has fewer than three spatial ones.
inline int tensor_axis(const ls_tensor& tensor, int along) {
  const int axis = tensor.rank - 3 + along;
  return axis >= 2 ? axis : -1;
}

inline int spatial_size(const ls_tensor& tensor, int along) {
  const int axis = tensor_axis(tensor, along);
  return axis < 0 ? 1 : static_cast<int>(tensor.shape[axis]);
}

inline Window describe_window(const ls_window& from, const ls_tensor& input, const ls_tensor& output,
                              ls_padding padding = LS_PAD_ZERO, bool transposed = false) {
  Window window{.padding = transposed ? LS_PAD_ZERO : padding, .is_plain = padding == LS_PAD_ZERO && !transposed};
  for (int along = 0; along < 3; ++along) {
    window.size[along] = spatial_size(input, along);
    window.results[along] = spatial_size(output, along);
    window.kernel_size[along] = from.kernel[along];
    window.step[along] = transposed ? 1 : from.stride[along];
    window.spread[along] = transposed ? from.stride[along] : 1;
    window.dilation[along] = transposed ? -from.dilation[along] : from.dilation[along];
    window.pad[along] = transposed ? -from.pad_begin[along] : from.pad_begin[along];
  }
  return window;
}

}  // namespace layerscope::opencl
