#include <layerscope/weights.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/arrays/permute.h"
#include "engine/export/layer_context.h"
#include "engine/graph/error.h"

namespace layerscope::onnx_export {
namespace {

/// As Rounding::constant takes them.
struct StoredWeights {
  Tensor stored;
  Format format;
};

Format format_of(const ProductTerms& terms) {
  const ls_weights& weights = terms.weights;
  if (weights.encoding == LS_WEIGHTS_BF16) return Format::bfloat16();
  if (weights.encoding == LS_WEIGHTS_F16) return Format::float16();
  if (weights.encoding == LS_WEIGHTS_F32) return {};
  std::vector<float> scales = terms.scales;
  std::vector<int32_t> zeros(scales.size());
  if (weights.zero != nullptr) zeros.assign(weights.zero, weights.zero + weights.rows);
  if (std::ranges::count(scales, scales[0]) == weights.rows && std::ranges::count(zeros, zeros[0]) == weights.rows) {
    scales.resize(1);
    zeros.resize(1);
  }
  if (weights.encoding == LS_WEIGHTS_SIGN) return Format::sign(scales);
  return Format::integer(-(1 << (weights.bits - 1)), (1 << (weights.bits - 1)) - 1, scales, zeros);
}

StoredWeights stored_weights(const ProductTerms& terms, const Shape& shape) {
  ls_weights codes = terms.weights;
  codes.zero = nullptr;
  Tensor stored{shape, std::vector<float>(element_count(shape))};
  for (int64_t row = 0; row < codes.rows; ++row) kit::unpack_row(codes, row, &stored.values[row * codes.columns]);
  return {std::move(stored), format_of(terms)};
}

/// With the output channels on axis 1.
Name write_inputs_first(const LayerContext& layer, StoredWeights weights) {
  std::vector<int> order(weights.stored.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[0], order[1]);
  if (weights.format.per_channel()) weights.format.axis = 1;
  return layer.rounding.constant(permuted(weights.stored, order), weights.format);
}

/// Behind a DequantizeLinear, ONNX Runtime rounds float weights to 8 bits and a bias to an int32 count of the sum's
/// steps, which are coarse with few bits. It also fuses 2-bit weights into operators that cannot take them.
bool survives_fusion(const ls_product& product, int input_bits) {
  constexpr int kFewestProductBits = 12;
  constexpr float kLargestBias = 1 << 30;
  if (product.multiplier == nullptr || product.weights.bits <= 2) return false;
  if (product.weights.bits + input_bits < kFewestProductBits) return false;
  for (int64_t row = 0; row < product.weights.rows; ++row) {
    if (std::abs(product.offset[row]) > kLargestBias * std::abs(product.multiplier[row])) return false;
  }
  return true;
}

/// The nodes around a convolution's or dense layer's product.
class ProductWriter {
 public:
  ProductWriter(const LayerContext& layer, const ls_product& product)
      : layer_(layer), terms_(layer.lowered.products[0]), product_(product) {}

  Name input() const {
    const Name& x = terms_.holds_input_scales ? layer_.inputs[0].steps : layer_.x();
    return survives_fusion(product_, layer_.inputs[0].bits) ? x : layer_.rounding.shielded(x);
  }

  StoredWeights weights(const op::Weights& weights) const { return stored_weights(terms_, weights.tensor->shape); }

  /// The product with its bias, then the residual and the activation.
  Name write(const std::string& type, std::vector<Name> operands, const Attributes& attributes,
             const Activation& activation) const {
    GraphWriter& graph = layer_.graph;
    const bool has_bias = std::ranges::any_of(terms_.bias, [](float bias) { return bias != 0; });
    const Name bias = graph.constant({std::ssize(terms_.bias)}, terms_.bias);
    if (has_bias && type != "MatMul") operands.push_back(bias);
    Name result = graph.main_node(type, operands, attributes);
    if (has_bias && type == "MatMul") result = graph.node("Add", {result, bias});
    if (layer_.inputs.size() > 1) result = graph.node("Add", {result, layer_.inputs[1].real});
    return write_activation(graph, result, activation);
  }

 private:
  const LayerContext& layer_;
  const ProductTerms& terms_;
  const ls_product& product_;
};

/// ONNX has a transposed convolution's weights as [inputs, outputs / groups, kernel…].
Name write_transposed_weights(const LayerContext& layer, const StoredWeights& weights, int64_t groups) {
  if (groups == 1) return write_inputs_first(layer, weights);
  GraphWriter& graph = layer.graph;
  Shape shape = weights.stored.shape;
  const Name grouped = graph.reshape(layer.rounding.constant(weights.stored, weights.format),
                                     {groups, shape[0] / groups, shape[1], element_count(std::span(shape).subspan(2))});
  shape[0] = std::exchange(shape[1], shape[0] / groups) * groups;
  return graph.reshape(graph.node("Transpose", {grouped}, {{"perm", Integers{0, 2, 1, 3}}}), shape);
}

/// Moves the window's padding into a Pad node.
Name write_border(GraphWriter& graph, const Name& x, op::Padding padding, op::Window& window) {
  Integers pads;
  for (Shape* side : {&window.pad_begin, &window.pad_end}) {
    pads.insert(pads.end(), {0, 0});
    pads.insert(pads.end(), side->begin(), side->end());
    std::ranges::fill(*side, 0);
  }
  return graph.node("Pad", {x, graph.list(pads)}, {{"mode", padding == op::Padding::Edge ? "edge" : "reflect"}});
}

/// From the engine's i, f, g, o to ONNX's i, o, f, g. Other cells have their gates in one order in both.
template <typename Value>
void order_gates(std::vector<Value>& rows, const op::Recurrent& cell) {
  const auto gate = static_cast<ptrdiff_t>(rows.size() / 4);
  if (cell.cell == op::Recurrent::Cell::Lstm) std::rotate(rows.begin() + gate, rows.begin() + 3 * gate, rows.end());
}

Name write_gate_weights(const LayerContext& layer, const op::Recurrent& cell, const ProductTerms& terms) {
  StoredWeights weights = stored_weights(terms, {1, terms.weights.rows, terms.weights.columns});
  order_gates(weights.stored.values, cell);
  if (weights.format.per_channel()) {
    order_gates(weights.format.scales, cell);
    order_gates(weights.format.zeros, cell);
    weights.format.axis = 1;
  }
  return layer.rounding.constant(weights.stored, weights.format);
}

Attributes activation_attributes(const op::Recurrent& cell) {
  using enum Activation::Kind;
  static const std::map<Activation::Kind, const char*> kNames{
      {None, "Affine"},         {Sigmoid, "Sigmoid"},        {Tanh, "Tanh"}, {Elu, "Elu"}, {Softplus, "Softplus"},
      {LeakyRelu, "LeakyRelu"}, {HardSigmoid, "HardSigmoid"}};
  std::vector<Activation> activations{cell.candidate};
  if (cell.cell != op::Recurrent::Cell::Simple) activations.insert(activations.begin(), cell.gate);
  if (cell.cell == op::Recurrent::Cell::Lstm) activations.push_back(cell.output);

  std::vector<std::string> names;
  std::vector<float> alphas;
  std::vector<float> betas;
  for (Activation activation : activations) {
    if (activation == Activation{Clamp, 0, 1}) activation = {HardSigmoid, 1, 0};
    if (activation.kind == None) activation = {None, 1, 0};
    const bool is_relu = activation == Activation::relu();
    if (!is_relu && !kNames.contains(activation.kind)) refuse("ONNX's recurrent operators lack one of its activations");
    names.emplace_back(is_relu ? "Relu" : kNames.at(activation.kind));
    const bool has_beta = activation.kind == None || activation.kind == HardSigmoid;
    if (has_beta || activation.kind == Elu || activation.kind == LeakyRelu) alphas.push_back(activation.alpha);
    if (has_beta) betas.push_back(activation.beta);
  }
  Attributes attributes{{"activations", names}};
  if (!alphas.empty()) attributes["activation_alpha"] = alphas;
  if (!betas.empty()) attributes["activation_beta"] = betas;
  return attributes;
}

}  // namespace

Name write_layer(const LayerContext& layer, const op::Convolution& convolution) {
  const ProductWriter product(layer, layer.lowered.layer.as.convolution.product);
  const StoredWeights weights = product.weights(convolution.weights);
  op::Window window = convolution.window;
  std::vector<Name> operands{product.input()};
  Attributes attributes{{"group", convolution.groups}};
  if (convolution.transposed) {
    if (std::ranges::min(window.pad_begin) < 0) refuse("ONNX cannot grow a transposed convolution at its start");
    Integers growth;
    for (int64_t& padding : window.pad_end) {
      growth.push_back(std::max<int64_t>(-padding, 0));
      padding += growth.back();
    }
    attributes["output_padding"] = growth;
    operands.push_back(write_transposed_weights(layer, weights, convolution.groups));
  } else {
    if (convolution.padding != op::Padding::Zero) {
      operands[0] = write_border(layer.graph, operands[0], convolution.padding, window);
    }
    operands.push_back(layer.rounding.constant(weights.stored, weights.format));
  }
  attributes.merge(window_attributes(window));
  return product.write(convolution.transposed ? "ConvTranspose" : "Conv", operands, attributes, convolution.activation);
}

Name write_layer(const LayerContext& layer, const op::Dense& dense) {
  const ProductWriter product(layer, layer.lowered.layer.as.dense.product);
  const StoredWeights weights = product.weights(dense.weights);
  if (layer.shape().size() != 2) {
    return product.write("MatMul", {product.input(), write_inputs_first(layer, weights)}, {}, dense.activation);
  }
  return product.write("Gemm", {product.input(), layer.rounding.constant(weights.stored, weights.format)},
                       {{"transB", int64_t{1}}}, dense.activation);
}

std::vector<Name> write_recurrent(const LayerContext& layer, const op::Recurrent& cell) {
  constexpr std::array kTypes{"RNN", "LSTM", "GRU"};
  GraphWriter& graph = layer.graph;
  if (layer.lowered.layer.as.recurrent.hidden_format.element != LS_F32) {
    graph.note("ONNX cannot round a recurrent layer's state between steps, so the file keeps it in fp32.");
  }
  const std::vector<ProductTerms>& products = layer.lowered.products;
  std::vector<Name> operands{products[0].holds_input_scales ? layer.inputs[0].steps : layer.x()};
  std::vector<float> biases;
  for (const ProductTerms& terms : products) {
    operands.push_back(write_gate_weights(layer, cell, terms));
    std::vector<float> bias = terms.bias;
    order_gates(bias, cell);
    biases.insert(biases.end(), bias.begin(), bias.end());
  }
  operands.insert(operands.end(), {graph.constant({1, std::ssize(biases)}, biases), ""});
  const Shape& state = layer.inputs[1].shape;
  for (const Input& initial : std::span(layer.inputs).subspan(1)) {
    operands.push_back(graph.reshape(initial.real, {1, state[0], state[1]}));
  }

  Attributes attributes = activation_attributes(cell);
  attributes["hidden_size"] = state[1];
  attributes["direction"] = cell.backward ? "reverse" : "forward";
  if (cell.cell == op::Recurrent::Cell::Gru) attributes["linear_before_reset"] = int64_t{cell.reset_after_product};
  std::vector<Name> results{graph.main_node(kTypes.at(static_cast<size_t>(cell.cell)), operands, attributes)};
  while (results.size() < layer.inputs.size()) results.push_back(graph.add_output());
  for (Name& result : results) result = graph.reshape(result, &result == results.data() ? layer.output_shape : state);
  return results;
}

}  // namespace layerscope::onnx_export
