#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/onnx/lower/node.h"

namespace layerscope::onnx_import {

/// A node's outputs, in order. Optional ones at the end may be left out.
struct Results {
  Results(Operand only) : operands{std::move(only)} {}
  Results(std::vector<Operand> all) : operands(std::move(all)) {}

  std::vector<Operand> operands;
};

using Lowering = std::function<Results(const Node&)>;

/// By operator name. Outside ONNX's own domain, the name starts with "com.microsoft." or "qonnx.".
using Operators = std::map<std::string, Lowering>;

/// Every supported operator.
const Operators& operators();

/// The key in operators() for an operator of a domain.
std::string operator_name(const std::string& domain, const std::string& type);

/// For an operator that a loaded plugin defines. Refuses any other.
Lowering custom_lowering(const std::string& name);

Operators constant_operators();
Operators einsum_operators();
Operators elementwise_operators();
Operators indexing_operators();
Operators layout_operators();
Operators matrix_operators();
Operators normalization_operators();
Operators qonnx_operators();
Operators quantized_operators();
Operators recurrent_operators();
Operators reduction_operators();
Operators resize_operators();
Operators window_operators();

}  // namespace layerscope::onnx_import
