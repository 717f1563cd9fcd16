#include "engine/live/class_activation.h"

#include <algorithm>

namespace layerscope {
namespace {

bool has_positions(const Shape& shape) { return shape.size() == 4 && shape[0] == 1 && shape[2] * shape[3] > 1; }

/// The matrix of a layer that multiplies its whole input by one; else null.
const Tensor* matrix_of(const Graph& graph, const Layer& layer) {
  const std::vector<const op::Weights*> weights = weights_of(layer.operation);
  const bool is_matrix = weights.size() == 1 &&
                         std::ssize(weights[0]->tensor->values) ==
                             element_count(graph.shape(layer.inputs[0])) * element_count(graph.shape(layer.outputs[0]));
  return is_matrix ? weights[0]->tensor.get() : nullptr;
}

bool averages_each_map(const Graph& graph, const Layer& layer) {
  const auto* reduce = std::get_if<op::Reduce>(&layer.operation);
  const auto* pool = std::get_if<op::Pool>(&layer.operation);
  const bool averages =
      (reduce && reduce->kind == op::Reduce::Kind::Mean) || (pool && pool->kind == op::Pool::Kind::Average);
  const Shape& input = graph.shape(layer.inputs[0]);
  return averages && input.size() == 4 && graph.shape(layer.outputs[0]) == Shape{1, input[1], 1, 1};
}

bool has_activation(const Operation& operation) {
  const auto* dense = std::get_if<op::Dense>(&operation);
  const auto* convolution = std::get_if<op::Convolution>(&operation);
  return std::holds_alternative<op::Activate>(operation) || (dense && dense->activation != Activation()) ||
         (convolution && convolution->activation != Activation());
}

bool keeps_elements(const Operation& operation) {
  return std::holds_alternative<op::Reshape>(operation) || std::holds_alternative<op::Convert>(operation) ||
         std::holds_alternative<op::Activate>(operation) || std::holds_alternative<op::Softmax>(operation);
}

/// From the gradient of a layer's output to that of its input.
std::vector<float> pass_back(const Graph& graph, const Layer& layer, std::vector<float> gradient) {
  const size_t inputs = element_count(graph.shape(layer.inputs[0]));
  std::vector<float> earlier(inputs);
  if (const Tensor* matrix = matrix_of(graph, layer)) {
    for (size_t row = 0; row < gradient.size(); ++row) {
      if (gradient[row] == 0) continue;
      for (size_t column = 0; column < inputs; ++column) {
        earlier[column] += gradient[row] * matrix->values[row * inputs + column];
      }
    }
    return earlier;
  }
  const size_t averaged = inputs / gradient.size();
  for (size_t index = 0; index < inputs; ++index) {
    earlier[index] = gradient[index / averaged] / static_cast<float>(averaged);
  }
  return earlier;
}

}  // namespace

std::optional<ClassifierHead> classifier_head(const Graph& graph) {
  const std::vector<int> producers = graph.producers();
  ClassifierHead head;
  for (ValueId value = graph.outputs.front().value; producers[value] >= 0;) {
    const Layer& layer = graph.layers[producers[value]];
    if (has_positions(graph.shape(value))) {
      head.maps_layer = producers[value];
      return head.layers.empty() ? std::nullopt : std::optional(head);
    }
    const bool is_known = matrix_of(graph, layer) || averages_each_map(graph, layer) || keeps_elements(layer.operation);
    if (!is_known || layer.inputs.size() != 1) break;
    head.layers.push_back(producers[value]);
    value = layer.inputs[0];
  }
  return std::nullopt;
}

FeatureMaps class_activation_map(const Graph& graph, const ClassifierHead& head, int class_index,
                                 const std::function<Tensor(ValueId)>& read) {
  std::vector<float> gradient(element_count(graph.shape(graph.outputs.front().value)));
  gradient.at(class_index) = 1;
  for (const int index : head.layers) {
    const Layer& layer = graph.layers[index];
    if (has_activation(layer.operation)) {
      std::ranges::transform(gradient, read(layer.outputs[0]).values, gradient.begin(),
                             [](float slope, float output) { return output > 0 ? slope : 0; });
    }
    gradient = pass_back(graph, layer, std::move(gradient));
  }

  const Tensor maps = read(graph.layers[head.layers.back()].inputs[0]);
  FeatureMaps result{.layer = head.maps_layer,
                     .count = 1,
                     .height = static_cast<int>(maps.shape[2]),
                     .width = static_cast<int>(maps.shape[3]),
                     .values = std::vector<float>(maps.shape[2] * maps.shape[3]),
                     .class_index = class_index};
  for (size_t index = 0; index < maps.values.size(); ++index) {
    result.values[index % result.values.size()] += gradient[index] * maps.values[index];
  }
  return result;
}

}  // namespace layerscope
