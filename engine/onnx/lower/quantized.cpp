#include <algorithm>
#include <limits>

#include "engine/graph/error.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/builder.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/compose/quantization.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

/// A scale or zero point, shaped to broadcast against a tensor of the rank.
Operand spread(const Operand& parameter, int64_t axis, int rank) {
  if (parameter.size() == 1) return reshape(parameter, {});
  return parameter.rank() == 1 ? along_axis(parameter, normal_axis(axis, rank), rank) : parameter;
}

/// Input `index` as a scale or zero point of `x`; `fallback` if it is left out.
Operand parameter_at(const Node& node, size_t index, float fallback, const Operand& x, int64_t axis) {
  return node.has(index) ? spread(node.input(index), axis, x.rank()) : scalar(fallback);
}

/// The grid whose scale is input `index` and whose zero point follows it.
Grid grid_at(const Node& node, size_t index, const Operand& x, int64_t axis) {
  return {spread(node.input(index), axis, x.rank()), parameter_at(node, index + 1, 0, x, axis)};
}

/// Of a QuantizeLinear or DequantizeLinear node.
Grid linear_grid(const Node& node) {
  const Operand& x = node.input(0);
  // Some exporters leave out the axis of a list of biases, which has no axis 1.
  const int64_t axis = x.rank() == 1 ? 0 : node.integer("axis", 1);
  Grid grid = grid_at(node, 1, x, axis);
  const int64_t block = node.integer("block_size", 0);
  if (block <= 0) return grid;

  Integers blocks = sequence(x.shape[x.axis(axis)]);
  for (int64_t& index : blocks) index /= block;
  for (Operand* parameter : {&grid.scale, &grid.zero}) {
    if (parameter->rank() != x.rank() || parameter->shape[x.axis(axis)] == 1) continue;
    *parameter = pick("repeat", *parameter, {{x.axis(axis), blocks}});
  }
  return grid;
}

Operand lower_quantize(const Node& node) {
  const int64_t declared = node.integer("output_dtype", 0);
  const ElementType fallback = declared == 0 ? ElementType::UInt8 : element_type(declared);
  return quantize(node.input(0), linear_grid(node), node.has(2) ? node.input(2).type : fallback);
}

Operand lower_dequantize(const Node& node) {
  Grid grid = linear_grid(node);
  if (const int64_t declared = node.integer("output_dtype", 0); declared != 0) grid.scale.type = element_type(declared);
  return dequantize(node.input(0), grid);
}

Results lower_dynamic_quantize(const Node& node) {
  constexpr float kFar = std::numeric_limits<float>::infinity();
  const Operand& x = node.input(0);
  const Operand low = clamp(reshape(reduce(x, Reduction::Min, sequence(x.rank())), {}), -kFar, 0);
  const Operand high = clamp(reshape(reduce(x, Reduction::Max, sequence(x.rank())), {}), 0, kFar);
  const Operand step = (high - low) / scalar(UINT8_MAX);
  const Operand scale = step + combine(Combination::Equal, step, scalar(0));
  const Operand zero = quantize(scaled(low, -1), {scale, scalar(0)}, ElementType::UInt8);
  return std::vector{quantize(x, {scale, zero}, ElementType::UInt8), scale, zero};
}

/// Input `index` as real numbers, by the scale and zero point that follow it.
Operand real_input(const Node& node, size_t index, int64_t axis = 1) {
  return dequantize(node.input(index), grid_at(node, index + 1, node.input(index), axis));
}

/// Quantises by the scale at input `index` and the zero point after it.
Operand quantized_output(const Node& node, const Operand& real, size_t index, size_t like = 0) {
  return quantize(real, grid_at(node, index, real, 1), node.input(node.has(index + 1) ? index + 1 : like).type);
}

/// What the floating-point operator gives on these operands, with this node's attributes.
Operand as_float_operator(const std::string& name, const Node& node, const std::vector<Operand>& operands) {
  return operators().at(name)(node.with_inputs(operands)).operands[0];
}

/// A bias counts in units of the product of the two scales.
Operand real_bias(const Node& node, size_t index) {
  return cast(node.input(index), ElementType::Float32) * (flatten(node.input(1)) * flatten(node.input(4)));
}

Operand lower_qlinear_convolution(const Node& node) {
  std::vector<Operand> operands{real_input(node, 0), real_input(node, 3, 0)};
  if (node.has(8)) operands.push_back(real_bias(node, 8));
  return quantized_output(node, as_float_operator("Conv", node, operands), 6);
}

Operand lower_qlinear_matmul(const Node& node) {
  const Operand left = real_input(node, 0, -2);
  return quantized_output(node, matmul(left, real_input(node, 3, -1)), 6);
}

Operand lower_qgemm(const Node& node) {
  std::vector<Operand> operands{real_input(node, 0), real_input(node, 3, node.flag("transB") ? 0 : 1)};
  if (node.has(6)) operands.push_back(scaled(real_bias(node, 6), node.real("alpha", 1)));
  const Operand real = as_float_operator("Gemm", node, operands);
  return node.has(7) ? quantized_output(node, real, 7) : real;
}

/// ConvInteger and MatMulInteger: the operator on codes less their zero points, which is a grid with a scale of 1.
Lowering on_centred_codes(const std::string& name, int64_t left_axis, int64_t right_axis) {
  return [=](const Node& node) {
    const auto centred = [&](size_t index, int64_t axis) {
      const Operand& codes = node.input(index);
      const Operand zero = parameter_at(node, index + 2, 0, codes, axis);
      Operand real = dequantize(codes, {scalar(1), zero});
      if (zero.is_constant()) return real;
      return on_grid(real, Format::integer(-UINT8_MAX, UINT8_MAX, {1}, {0}));
    };
    Operand sums = as_float_operator(name, node, {centred(0, left_axis), centred(1, right_axis)});
    sums.type = ElementType::Int32;
    return sums.is_constant() ? cast_constant(sums, sums.type) : sums;
  };
}

/// ONNX Runtime would also round the input and the state, to a range that it finds at each step.
Results lower_dynamic_lstm(const Node& node) {
  Node real = node;
  real.inputs.resize(8);
  for (const size_t index : {1, 2}) {
    const Operand& codes = node.constant(index, "weights");
    if (codes.rank() != 3) refuse("weights of shape ", to_string(codes.shape), " are no matrices");
    const auto parameter = [&](size_t first) {
      const Operand& list = node.constant(first + 2 * (index - 1), "scales and zero points");
      return reshape(list, {codes.shape[0], 1, list.size() / std::max<int64_t>(codes.shape[0], 1)});
    };
    real.inputs[index] = swap_axes(dequantize(codes, {parameter(8), parameter(9)}), 1, 2);
  }
  node.input(1).builder->note("Dynamically quantised LSTMs keep their weights, but leave inputs and states in fp32.");
  return operators().at("LSTM")(real);
}

Lowering qlinear_unary(const std::string& name) {
  return [name](const Node& node) {
    const bool channels_last = node.flag("channels_last");
    const Operand x = real_input(node, 0);
    Node real_node = node;
    real_node.opset = node.integer("opset", node.opset);
    const Operand y = as_float_operator(name, real_node, {channels_last ? move_axis(x, -1, 1) : x});
    return quantized_output(node, channels_last ? move_axis(y, 1, -1) : y, 3);
  };
}

Lowering qlinear_binary(const std::string& name) {
  return [name](const Node& node) {
    return quantized_output(node, as_float_operator(name, node, {real_input(node, 0), real_input(node, 3)}), 6);
  };
}

Operand lower_qlinear_concat(const Node& node) {
  std::vector<Operand> parts;
  for (size_t index = 2; index < node.inputs.size(); index += 3) parts.push_back(real_input(node, index));
  return quantized_output(node, as_float_operator("Concat", node, parts), 0, 2);
}

Operand lower_qlinear_where(const Node& node) {
  const Operand yes = real_input(node, 1);
  return quantized_output(node, select(node.input(0), yes, real_input(node, 4)), 7, 1);
}

}  // namespace

Operators quantized_operators() {
  return {
      {"ConvInteger", on_centred_codes("Conv", 1, 0)},
      {"DequantizeLinear", lower_dequantize},
      {"DynamicQuantizeLinear", lower_dynamic_quantize},
      {"MatMulInteger", on_centred_codes("MatMul", -2, -1)},
      {"QLinearConv", lower_qlinear_convolution},
      {"QLinearMatMul", lower_qlinear_matmul},
      {"QuantizeLinear", lower_quantize},
      {"com.microsoft.DequantizeLinear", lower_dequantize},
      {"com.microsoft.DynamicQuantizeLSTM", lower_dynamic_lstm},
      {"com.microsoft.QGemm", lower_qgemm},
      {"com.microsoft.QLinearAdd", qlinear_binary("Add")},
      {"com.microsoft.QLinearAveragePool", qlinear_unary("AveragePool")},
      {"com.microsoft.QLinearConcat", lower_qlinear_concat},
      {"com.microsoft.QLinearGlobalAveragePool", qlinear_unary("GlobalAveragePool")},
      {"com.microsoft.QLinearLeakyRelu", qlinear_unary("LeakyRelu")},
      {"com.microsoft.QLinearMul", qlinear_binary("Mul")},
      {"com.microsoft.QLinearSigmoid", qlinear_unary("Sigmoid")},
      {"com.microsoft.QLinearSoftmax", qlinear_unary("Softmax")},
      {"com.microsoft.QLinearWhere", lower_qlinear_where},
      {"com.microsoft.QuantizeLinear", lower_quantize},
  };
}

}  // namespace layerscope::onnx_import
