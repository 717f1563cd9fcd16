#pragma once

#include <layerscope/kernel.h>
#include <layerscope/plugin.h>
#include <layerscope/tensor_layout.h>

#include <algorithm>
#include <memory>

namespace layerscope::cpu {

using KernelPointer = std::unique_ptr<kit::Kernel>;

/// Strides between positions, which count elements in memory order without the filling of packed rows.
inline kit::Strides dense_strides(ls_tensor tensor) {
  tensor.format.element = LS_F32;
  return kit::strides(tensor);
}

/// Whether both give every stored element the same meaning, given that their axes correspond.
inline bool same_codes(const ls_format& a, const ls_format& b) {
  if (a.element != b.element) return false;
  if (!kit::has_codes(a)) return true;
  if (a.lowest != b.lowest || a.highest != b.highest || a.count != b.count) return false;
  for (int32_t index = 0; index < a.count; ++index) {
    if (a.scale[index] != b.scale[index] || kit::zero_of(a, index) != kit::zero_of(b, index)) return false;
  }
  return true;
}

inline bool same_format(const ls_format& a, const ls_format& b) {
  return same_codes(a, b) && (!kit::is_per_channel(a) || a.axis == b.axis);
}

/// The format of `count` indices along the axis of one that has a scale for each.
inline ls_format slice_of(ls_format format, int64_t first, int64_t count) {
  format.scale += first;
  if (format.element != LS_BIT) format.zero += first;
  format.count = static_cast<int32_t>(count);
  return format;
}

/// The tensors of a problem's first layer.
inline ls_tensor& input_of(const ls_problem& problem, int index = 0) {
  return problem.tensors[problem.layers->inputs[index]];
}
inline ls_tensor& output_of(const ls_problem& problem, int index = 0) {
  return problem.tensors[problem.layers->outputs[index]];
}

}  // namespace layerscope::cpu
