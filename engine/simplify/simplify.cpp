#include "engine/simplify/simplify.h"

#include <unordered_set>

#include "engine/simplify/rules.h"

namespace layerscope {
namespace {

void drop_unused_values(Graph& graph) {
  std::vector<Value> kept;
  std::vector<ValueId> new_ids(graph.values.size(), -1);
  const auto keep = [&](ValueId& value) {
    if (new_ids[value] < 0) {
      new_ids[value] = static_cast<ValueId>(kept.size());
      kept.push_back(std::move(graph.values[value]));
    }
    value = new_ids[value];
  };
  for (Port& input : graph.inputs) keep(input.value);
  for (Layer& layer : graph.layers) {
    for (ValueId& input : layer.inputs) keep(input);
    for (ValueId& output : layer.outputs) keep(output);
  }
  for (Port& output : graph.outputs) keep(output.value);
  for (State& state : graph.states) {
    keep(state.previous);
    keep(state.next);
  }
  graph.values = std::move(kept);
}

/// One node of a file may have been lowered to several layers that are now one again.
void drop_repeated_sources(Layer& layer) {
  std::unordered_set<std::string> seen;
  std::erase_if(layer.sources, [&](const std::string& source) { return !seen.insert(source).second; });
}

}  // namespace

void simplify(Graph& graph) {
  using namespace simplification;
  rewrite(graph, {find_spelled_rounding});
  rewrite(graph, {merge_reshapes, merge_remaps, drop_repeated_converts()});
  // Spelled-out functions are recognised before their first steps can fold into a convolution.
  rewrite(graph, {lower_constant_operands(graph), find_sum_pool, find_gated_activation, merge_scale_shifts,
                  merge_clamps, find_hard_sigmoid, find_binarisation, find_layer_norm, fold_layer_norm_gain});
  rewrite(graph, {merge_remaps, sink_transposes});
  rewrite(graph, {reshape_in_place_of_transpose, merge_reshapes, merge_scale_shifts});
  rewrite(graph, {inherit_format, drop_repeated_converts(), fold_convert});
  rewrite(graph, {merge_reshapes, merge_remaps, inherit_format});
  rewrite(graph, {fold_padding, fold_border, find_sign_weights, fold_scale_shift, threshold_before_pool, fuse_residual,
                  fuse_activation, fuse_clamp_on_grid});
  drop_unused_values(graph);
  for (Layer& layer : graph.layers) drop_repeated_sources(layer);
}

}  // namespace layerscope
