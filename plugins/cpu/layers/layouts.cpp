#include "layers/fibers.h"
#include "layers/layers.h"

namespace layerscope::cpu {
namespace {

void set_layout(ls_tensor& tensor, ls_layout layout) { tensor.layout = tensor.rank >= 3 ? layout : LS_PLAIN; }

void set_all_layouts(const ls_problem& problem, ls_layout layout) {
  for (int index = 0; index < problem.layers->input_count; ++index) set_layout(input_of(problem, index), layout);
  for (int index = 0; index < problem.layers->output_count; ++index) set_layout(output_of(problem, index), layout);
}

/// Whether elements have the same positions in both layouts.
bool layout_is_moot(const ls_tensor& tensor) {
  return tensor.rank < 3 || tensor.shape[1] == 1 || kit::size_of_axes(tensor, 2, tensor.rank) == 1;
}

}  // namespace

void arrange_nothing(const ls_problem& /*problem*/) {}

void arrange_like_input(const ls_problem& problem) { set_layout(output_of(problem), input_of(problem).layout); }

void arrange_plain(const ls_problem& problem) { set_all_layouts(problem, LS_PLAIN); }

void arrange_channels_last(const ls_problem& problem) { set_all_layouts(problem, LS_CHANNELS_LAST); }

void arrange_by_majority(const ls_problem& problem) {
  int64_t votes = 0;
  bool any_channels_last = false;
  for (int index = 0; index < problem.layers->input_count; ++index) {
    const ls_tensor& tensor = input_of(problem, index);
    any_channels_last |= tensor.layout == LS_CHANNELS_LAST;
    if (!layout_is_moot(tensor)) votes += kit::element_count(tensor) * (tensor.layout == LS_CHANNELS_LAST ? 1 : -1);
  }
  const ls_layout layout = any_channels_last && votes >= 0 ? LS_CHANNELS_LAST : LS_PLAIN;
  for (int index = 0; index < problem.layers->input_count; ++index) {
    if (!layout_is_moot(input_of(problem, index))) set_layout(input_of(problem, index), layout);
  }
  set_layout(output_of(problem), layout);
}

void arrange_for_axes(const ls_problem& problem) {
  const ls_axes axes = axes_of(*problem.layers);
  if (axes.first < 2 && axes.first != axes.last) set_layout(input_of(problem), LS_PLAIN);
  arrange_like_input(problem);
}

void arrange_remap(const ls_problem& problem) {
  const bool channels_last = problem.layers->as.remap.source[1] == kit::innermost_axis(input_of(problem));
  set_layout(output_of(problem), channels_last ? LS_CHANNELS_LAST : LS_PLAIN);
}

}  // namespace layerscope::cpu
