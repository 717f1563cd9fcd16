#include "engine/quantize/calibration.h"

#include "engine/graph/error.h"

namespace layerscope {

std::vector<std::string> tensor_keys(const Graph& graph) {
  std::vector<std::string> keys(graph.values.size());
  for (const Port& input : graph.inputs) keys[input.value] = "input:" + input.name;
  for (size_t index = 0; index < graph.states.size(); ++index) {
    keys[graph.states[index].previous] = concatenate("state:", index);
  }
  for (const Layer& layer : graph.layers) {
    for (size_t index = 0; index < layer.outputs.size(); ++index) {
      keys[layer.outputs[index]] = concatenate(index, ':', layer.name);
    }
  }
  return keys;
}

std::vector<int> channel_axes(const Graph& graph) {
  // Only a layer with weights says which axis holds channels; the layers that keep the shape's rank pass it on.
  std::vector<int> axes(graph.values.size(), -1);
  for (const Layer& layer : graph.layers) {
    const ValueId input = layer.inputs[0];
    const ValueId output = layer.outputs[0];
    const Shape& from = graph.shape(input);
    const Shape& to = graph.shape(output);
    const bool dense = std::holds_alternative<op::Dense>(layer.operation);
    if (dense || std::holds_alternative<op::Convolution>(layer.operation)) {
      axes[output] = dense ? static_cast<int>(to.size()) - 1 : 1;
      if (axes[input] < 0 && !dense) axes[input] = 1;
    } else if (std::holds_alternative<op::Reshape>(layer.operation)) {
      if (axes[input] == 1 && to.size() >= 2 && to[0] == from[0] && to[1] == from[1]) axes[output] = 1;
    } else if (const auto* remap = std::get_if<op::Remap>(&layer.operation)) {
      for (int axis = 0; axis < std::ssize(remap->axes); ++axis) {
        if (remap->axes[axis].source == axes[input]) axes[output] = axis;
      }
    } else if (from.size() == to.size() && weights_of(layer.operation).empty() &&
               !std::holds_alternative<op::MatMul>(layer.operation)) {
      axes[output] = axes[input];
    }
  }
  for (int& axis : axes)
    axis = axis == 0 ? -1 : axis;  // It may be the batch, whose size statistics must not depend on.
  return axes;
}

}  // namespace layerscope
