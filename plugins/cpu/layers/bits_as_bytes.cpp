#include <numeric>
#include <vector>

#include "layers/layers.h"

namespace layerscope::cpu {
namespace {

/// A sign stays what it is under any scale.
bool keeps_bits(const ls_format& from, const ls_format& to) {
  if (kit::is_sign(from) && kit::is_sign(to)) return true;
  return from.element == LS_BIT && !kit::is_per_channel(from) && same_codes(from, to);
}

bool remaps_whole_rows(const ls_remap& remap, const ls_tensor& from, const ls_tensor& to) {
  const int inner = kit::innermost_axis(to);
  if (remap.source[inner] != kit::innermost_axis(from) || kit::row_length(from) != kit::row_length(to)) return false;
  for (int axis = 0; axis < to.rank; ++axis) {
    for (int32_t index = 0; index < to.shape[axis]; ++index) {
      if (axis == inner ? remap.indices[axis][index] != index : remap.indices[axis][index] < 0) return false;
    }
  }
  return true;
}

bool moves_whole_words(const ls_problem& problem) {
  const ls_layer& layer = *problem.layers;
  const ls_tensor& to = output_of(problem);
  for (int index = 0; index < layer.input_count; ++index) {
    const ls_tensor& from = input_of(problem, index);
    if (!keeps_bits(from.format, to.format)) return false;
    if (layer.operation == LS_REMAP) return remaps_whole_rows(layer.as.remap, from, to);
    const bool row_goes_on = layer.as.axis == kit::innermost_axis(to) && index + 1 < layer.input_count;
    if (from.layout != to.layout || (row_goes_on && kit::row_pitch(from) != kit::row_length(from))) return false;
  }
  return true;
}

}  // namespace

KernelPointer prepare_bits_as_bytes(const ls_problem& problem) {
  if (!moves_whole_words(problem)) return nullptr;
  const float scale = 1;
  const int32_t zero = 0;
  std::vector<ls_tensor> tensors(problem.tensors, problem.tensors + problem.tensor_count);
  for (ls_tensor& tensor : tensors) {
    tensor.shape[kit::innermost_axis(tensor)] = kit::row_bytes(tensor);
    tensor.format = {LS_U8, 0, UINT8_MAX, 0, 1, &scale, &zero};
  }
  ls_layer layer = *problem.layers;
  const ls_problem of_bytes{1, problem.tensor_count, &layer, tensors.data(), problem.threads};
  if (layer.operation == LS_CONCAT) return prepare_concat(of_bytes);
  std::vector<int32_t> in_order(kit::row_length(output_of(of_bytes)));
  std::iota(in_order.begin(), in_order.end(), 0);
  layer.as.remap.indices[kit::innermost_axis(output_of(of_bytes))] = in_order.data();
  return prepare_remap(of_bytes);
}

}  // namespace layerscope::cpu
