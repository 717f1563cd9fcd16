#include <numeric>

#include "engine/arrays/permute.h"
#include "engine/describe/layers/catalog.h"
#include "engine/describe/layers/formats.h"
#include "engine/describe/layers/weights.h"
#include "engine/describe/layers/window.h"

namespace layerscope::describe {
namespace {

std::vector<float> product_bias(const LayerBuilder& layer, int64_t outputs) {
  if (!layer.has_weights() && !layer.has("bias") && layer.has("batch_norm")) return {};
  return layer.optional_vector("bias", "bias", outputs, 0);
}

int64_t group_count(const LayerBuilder& layer, int64_t channels) {
  const bool depthwise = layer.has("groups") && layer.at("groups") == "depthwise";
  const int64_t groups = depthwise ? channels : layer.positive("groups", 1);
  if (channels % groups != 0) refuse(channels, " input channels do not split into ", groups, " groups");
  return groups;
}

/// An array of shape [first, second, kernel…], which the other layout stores as [kernel…, second, first].
Tensor filter_array(const LayerBuilder& layer, int64_t first, int64_t second, const Shape& kernel) {
  Shape shape{first, second};
  shape.insert(shape.end(), kernel.begin(), kernel.end());
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (outputs_come_last(layer)) {
    std::rotate(order.begin(), order.end() - 2, order.end());
    std::swap(order[0], order[1]);
  }
  return weight_array(layer, layer.array_name("weight", "weight"), shape, order, layer.input());
}

Tensor forward_filters(const LayerBuilder& layer, const op::Convolution& conv, int64_t channels) {
  const bool depthwise = conv.groups == channels && channels > 1;
  const int64_t outputs = depthwise && !layer.has("outputs") && !layer.has_weights() ? channels : outputs_of(layer);
  if (!depthwise || !outputs_come_last(layer) || !layer.has_weights()) {
    return filter_array(layer, outputs, channels / conv.groups, conv.window.kernel);
  }
  // Keras stores depthwise filters as [kernel…, channels, multiplier].
  Tensor filters =
      filter_array(layer, outputs == kAnySize ? outputs : outputs / channels, channels, conv.window.kernel);
  std::vector<int> order(filters.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[0], order[1]);
  filters = permuted(filters, order);
  filters.shape[0] *= std::exchange(filters.shape[1], 1);
  return filters;
}

/// Training frameworks store these as [inputs, outputs / groups, kernel…].
Tensor transposed_filters(const LayerBuilder& layer, const op::Convolution& conv, int64_t channels) {
  const int64_t outputs = outputs_of(layer);
  if (outputs != kAnySize && outputs % conv.groups != 0)
    refuse(outputs, " outputs do not split into ", conv.groups, " groups");
  Tensor filters =
      filter_array(layer, channels, outputs == kAnySize ? outputs : outputs / conv.groups, conv.window.kernel);
  Shape shape = filters.shape;
  filters.shape = {conv.groups, channels / conv.groups, shape[1], element_count(conv.window.kernel)};
  shape[0] = conv.groups * std::exchange(shape[1], channels / conv.groups);
  return {shape, permuted(filters, {0, 2, 1, 3}).values};
}

ValueId build_convolution(const LayerBuilder& layer, bool transposed) {
  op::Convolution conv{.window = read_window(layer, 1, transposed), .transposed = transposed};
  const int64_t channels = layer.shape()[1];
  conv.groups = group_count(layer, channels);
  conv.padding = padding_mode(layer, "padding_mode");
  const Shape growth = per_axis(layer, "output_padding", 0, 0);
  for (size_t axis = 0; axis < growth.size(); ++axis) conv.window.pad_end[axis] -= growth[axis];
  conv.weights = formatted_weights(layer, (transposed ? transposed_filters : forward_filters)(layer, conv, channels));
  conv.bias = product_bias(layer, conv.weights.tensor->shape[0]);
  const char* kind = conv.groups == channels && channels > 1 ? "depthwise conv" : "conv";
  return layer.add(transposed ? "transposed conv" : kind, std::move(conv));
}

ValueId build_dense(const LayerBuilder& layer) {
  std::vector<ValueId> operands = layer.operands();
  for (ValueId& operand : operands) {
    const Shape shape = layer.shape(operand);
    if (shape.size() > 2 && layer.flag("flatten", shape.size() > 3)) {
      operand = layer.add_step("flatten", op::Reshape{{shape[0], element_count(shape) / shape[0]}}, {operand});
    }
  }
  op::Dense dense{formatted_weights(layer, weight_matrix(layer, "weight", "weight", operands, outputs_of(layer)))};
  dense.bias = product_bias(layer, dense.weights.tensor->shape[0]);
  return layer.add("dense", std::move(dense), {join_features(layer, operands)});
}

}  // namespace

void add_product_layers(LayerKinds& kinds) {
  const std::string arrays = "outputs weight bias layout weight_format ";
  const std::string window = "kernel stride dilation padding groups ";
  kinds["conv"] = {arrays + window + "padding_mode",
                   [](const LayerBuilder& layer) { return build_convolution(layer, false); }};
  kinds["conv_transpose"] = {arrays + window + "output_padding",
                             [](const LayerBuilder& layer) { return build_convolution(layer, true); }};
  kinds["dense"] = {arrays + "flatten", build_dense, true};
  kinds["matmul"] = {"", [](const LayerBuilder& layer) { return layer.add("matmul", op::MatMul{}); }, true};
}

}  // namespace layerscope::describe
