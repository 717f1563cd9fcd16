#include "engine/plan/lowering.h"

#include <algorithm>
#include <map>

#include "engine/graph/custom_operation.h"
#include "engine/plan/zero_shares.h"

namespace layerscope {
namespace {

class GraphLowering {
 public:
  GraphLowering(const Graph& graph, const Recipe& recipe, const EdgeFormats& formats, OperationCache& cache)
      : graph_(graph), recipe_(recipe), formats_(formats), cache_(cache), zero_shares_(guess_zero_shares(graph)) {
    for (size_t value = 0; value < graph.values.size(); ++value) {
      const Shape& shape = graph.values[value].shape;
      add_tensor({shape.empty() ? Shape{1} : shape, storable(formats.stored[value])},
                 graph.values[value].constant.get());
    }
  }

  LoweredGraph lower() && {
    for (layer_ = 0; layer_ < std::ssize(graph_.layers); ++layer_) lower_layer();
    return std::move(lowered_);
  }

 private:
  int add_tensor(StoredTensor tensor, const Tensor* constant = nullptr) {
    lowered_.tensors.push_back(std::move(tensor));
    lowered_.constants.push_back(constant);
    return static_cast<int>(lowered_.tensors.size()) - 1;
  }

  int add_conversion(std::shared_ptr<const LoweredOperation> operation, int from, StoredTensor to) {
    const int result = add_tensor(std::move(to));
    lowered_.nodes.push_back({std::move(operation), {from}, {result}, layer_, true});
    return result;
  }

  /// Readers that want the same format share one conversion.
  int in_format(int tensor, const Format& format) {
    const StoredTensor wanted{lowered_.tensors[tensor].shape, storable(format)};
    if (wanted == lowered_.tensors[tensor]) return tensor;
    if (lowered_.constants[tensor] != nullptr) return add_tensor(wanted, lowered_.constants[tensor]);
    for (const int converted : conversions_[tensor]) {
      if (lowered_.tensors[converted] == wanted) return converted;
    }
    return conversions_[tensor].emplace_back(add_conversion(plain_operation(LS_CONVERT), tensor, wanted));
  }

  int snapped(int tensor, const Activation& snap) {
    auto operation = std::make_shared<LoweredOperation>();
    operation->layer = {.operation = LS_ACTIVATE, .as = {.activate = describe(snap)}};
    return add_conversion(std::move(operation), tensor, {lowered_.tensors[tensor].shape});
  }

  int with_rank(int tensor, size_t rank) {
    StoredTensor wanted = lowered_.tensors[tensor];
    const size_t added = rank - wanted.shape.size();
    if (added == 0) return tensor;
    wanted.shape.insert(wanted.shape.begin(), added, 1);
    if (wanted.format.per_channel()) wanted.format.axis += static_cast<int>(added);
    if (lowered_.constants[tensor] != nullptr) return add_tensor(std::move(wanted), lowered_.constants[tensor]);
    return add_conversion(plain_operation(LS_RESHAPE), tensor, std::move(wanted));
  }

  /// Kernels take a scale for each channel only where their arithmetic allows it; elsewhere they get real numbers.
  Format usable(const Format& format, const Layer& layer, size_t slot) const {
    const bool product = std::holds_alternative<op::MatMul>(layer.operation);
    const bool residual = slot == 1 && !weights_of(layer.operation).empty();
    return format.per_channel() && (product || (residual && format.axis != output_channel_axis(layer))) ? Format()
                                                                                                        : format;
  }

  int output_channel_axis(const Layer& layer) const {
    const bool convolution = std::holds_alternative<op::Convolution>(layer.operation);
    return convolution ? 1 : static_cast<int>(graph_.shape(layer.outputs[0]).size()) - 1;
  }

  void lower_layer() {
    const Layer& layer = graph_.layers[layer_];
    LayerFormats formats = formats_.layers[layer_];
    const bool broadcasts =
        std::holds_alternative<op::Elementwise>(layer.operation) || std::holds_alternative<op::MatMul>(layer.operation);

    const auto* custom = std::get_if<op::Custom>(&layer.operation);
    const bool floats_only = custom != nullptr && !custom->operation->takes_any_format();

    Node node{.outputs = layer.outputs, .layer = layer_};
    for (size_t slot = 0; slot < layer.inputs.size(); ++slot) {
      InputFormat& input = formats.inputs[slot];
      input.format = usable(input.format, layer, slot);
      int tensor = in_format(layer.inputs[slot], input.format);
      if (input.snap) tensor = snapped(tensor, *input.snap);
      if (floats_only) tensor = in_format(tensor, Format());
      node.inputs.push_back(broadcasts ? with_rank(tensor, lowered_.tensors[layer.outputs[0]].shape.size()) : tensor);
    }

    // An epilogue's arrays run over output channels, so a file's scales along another axis are applied afterwards.
    const Format& stored = formats_.stored[layer.outputs[0]];
    const bool rounds_later =
        !weights_of(layer.operation).empty() && stored.per_channel() && stored.axis != output_channel_axis(layer);
    if (rounds_later) node.outputs[0] = add_tensor({graph_.shape(layer.outputs[0])});
    for (int& output : node.outputs) {
      if (floats_only && formats_.stored[output] != Format()) output = add_tensor({graph_.shape(output)});
    }
    node.operation = operation_for(layer, formats, rounds_later ? Format() : stored);
    lowered_.nodes.push_back(node);
    for (size_t slot = 0; slot < node.outputs.size(); ++slot) {
      if (node.outputs[slot] == layer.outputs[slot]) continue;
      lowered_.nodes.push_back(
          {plain_operation(LS_CONVERT), {node.outputs[slot]}, {layer.outputs[slot]}, layer_ + 1, true});
    }
  }

  std::shared_ptr<const LoweredOperation> operation_for(const Layer& layer, const LayerFormats& formats,
                                                        const Format& output) {
    OperationKey key{formats.precision, {output, formats.hidden}};
    for (const InputFormat& input : formats.inputs) key.formats.push_back(input.format);
    if (formats.precision.weights.is_integer()) {
      key.calibration = recipe_.calibration;
      key.fitted = formats.fitted;
    }
    return cache_.find_or_make(layer_, std::move(key), [&] {
      auto operation = std::make_shared<LoweredOperation>(lower_operation(graph_, layer, formats, output));
      ls_layer& lowered = operation->layer;
      if (lowered.operation == LS_CONVOLUTION)
        lowered.as.convolution.product.zero_share = zero_shares_[layer.inputs[0]];
      if (lowered.operation == LS_DENSE) lowered.as.dense.product.zero_share = zero_shares_[layer.inputs[0]];
      return operation;
    });
  }

  const Graph& graph_;
  const Recipe& recipe_;
  const EdgeFormats& formats_;
  OperationCache& cache_;
  std::vector<float> zero_shares_;
  LoweredGraph lowered_;
  std::map<int, std::vector<int>> conversions_;
  int layer_ = 0;
};

}  // namespace

LoweredGraph lower(const Graph& graph, const Recipe& recipe, const EdgeFormats& formats, OperationCache& cache) {
  return GraphLowering(graph, recipe, formats, cache).lower();
}

std::shared_ptr<const LoweredOperation> plain_operation(ls_operation operation) {
  // One object for each, because the kernel cache tells operations apart by address.
  static const auto operations = [] {
    std::vector<std::shared_ptr<LoweredOperation>> all;
    for (int kind = 0; kind <= LS_RECURRENT; ++kind) {
      all.push_back(std::make_shared<LoweredOperation>());
      all.back()->layer.operation = static_cast<ls_operation>(kind);
    }
    return all;
  }();
  return operations[operation];
}

}  // namespace layerscope
