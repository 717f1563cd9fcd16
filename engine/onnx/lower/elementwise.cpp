#include <algorithm>
#include <limits>

#include "engine/graph/error.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/compose/quantization.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

constexpr float kUnbounded = std::numeric_limits<float>::infinity();

Lowering unary(Activation activation) {
  return [activation](const Node& node) { return activate(node.input(0), activation); };
}

Lowering binary(Combination kind) {
  return [kind](const Node& node) { return combine(kind, node.input(0), node.input(1)); };
}

Lowering swapped(Combination kind) {
  return [kind](const Node& node) { return combine(kind, node.input(1), node.input(0)); };
}

/// On integers the result is truncated.
Lowering fractional(Combination kind) {
  return [kind](const Node& node) { return cast(combine(kind, node.input(0), node.input(1)), node.input(0).type); };
}

Operand combine_all(Combination kind, const Node& node) {
  Operand result = node.input(0);
  for (size_t index = 1; index < node.inputs.size(); ++index) result = combine(kind, result, node.input(index));
  return result;
}

Lowering variadic(Combination kind) {
  return [kind](const Node& node) { return combine_all(kind, node); };
}

/// Exporters write logic on truths with the bitwise operators too.
Lowering on_truths(const Lowering& lowering) {
  return [lowering](const Node& node) {
    if (node.input(0).type != ElementType::Bool) refuse("bitwise logic on integers is not supported");
    return lowering(node);
  };
}

Operand negate(const Operand& x) { return x * cast(scalar(-1), x.type); }

Operand lower_abs(const Node& node) {
  const Operand& x = node.input(0);
  const bool must_be_exact = x.is_constant() && traits_of(x.type).lowest < 0;
  return must_be_exact ? combine(Combination::Max, x, negate(x)) : activate(x, Function::Abs);
}

Operand lower_clip(const Node& node) {
  Operand x = node.input(0);
  const auto is_computed = [&](size_t bound) { return node.has(bound) && !node.input(bound).is_constant(); };
  if (is_computed(1) || is_computed(2)) {
    if (node.has(1)) x = combine(Combination::Max, x, node.input(1));
    return node.has(2) ? combine(Combination::Min, x, node.input(2)) : x;
  }
  if (is_integer(x.type)) {
    return clip_codes(x, node.has(1) ? node.single(1, "min").integers()[0] : INT64_MIN,
                      node.has(2) ? node.single(2, "max").integers()[0] : INT64_MAX);
  }
  const float high = node.real("max", 2, kUnbounded);
  return clamp(x, std::min(node.real("min", 1, -kUnbounded), high), high);
}

Operand lower_mod(const Node& node) {
  const Operand& a = node.input(0);
  const Operand& b = node.input(1);
  if (!is_integer(a.type)) refuse("the remainder of floating-point numbers is not supported");
  Operand remainder = a - cast(a / b, a.type) * b;
  if (node.flag("fmod")) return remainder;
  const Operand signs = activate(remainder, Function::Sign) * activate(b, Function::Sign);
  return remainder + cast(combine(Combination::Less, signs, scalar(0)), a.type) * b;
}

Operand lower_gelu(const Node& node) {
  return activate(node.input(0), node.text("approximate", "none") == "tanh" ? Function::GeluTanh : Function::Gelu);
}

Operand lower_selu(const Node& node) {
  return scaled(activate(node.input(0), {Function::Elu, node.real("alpha", 1.67326319F)}),
                node.real("gamma", 1.05070102F));
}

Operand lower_celu(const Node& node) {
  const float alpha = node.real("alpha", 1);
  if (!(alpha > 0)) refuse("an alpha of ", alpha, " is not supported");
  return scaled(activate(scaled(node.input(0), 1 / alpha), {Function::Elu, 1}), alpha);
}

Operand lower_swish(const Node& node) {
  const Operand& x = node.input(0);
  const float alpha = node.real("alpha", 1);
  return alpha == 1 ? activate(x, Function::Silu) : x * activate(scaled(x, alpha), Function::Sigmoid);
}

Operand lower_mish(const Node& node) {
  return node.input(0) * activate(activate(node.input(0), Function::Softplus), Function::Tanh);
}

Operand lower_softsign(const Node& node) {
  return node.input(0) / (activate(node.input(0), Function::Abs) + scalar(1));
}

Operand lower_thresholded_relu(const Node& node) {
  const float alpha = node.real("alpha", 1);
  return clamp(node.input(0), alpha, kUnbounded) * combine(Combination::Less, scalar(alpha), node.input(0));
}

Operand lower_is_nan(const Node& node) {
  return activate(combine(Combination::Equal, node.input(0), node.input(0)), Function::Not);
}

Operand lower_is_infinite(const Node& node) {
  const auto equals = [&](const char* wanted, float infinity) {
    const float never = std::numeric_limits<float>::quiet_NaN();
    return combine(Combination::Equal, node.input(0), scalar(node.flag(wanted, true) ? infinity : never));
  };
  const Operand positive = equals("detect_positive", kUnbounded);
  return combine(Combination::Or, positive, equals("detect_negative", -kUnbounded));
}

Results lower_dropout(const Node& node) {
  const Operand& x = node.input(0);
  if (node.has(2) && !node.constant(2, "training mode").is_all(0) && node.real("ratio", 1, 0.5F) != 0) {
    refuse("training mode is not supported; export the model for inference");
  }
  if (!node.uses_output(1)) return x;
  return std::vector{x, expand(cast(scalar(1), node.opset < 10 ? x.type : ElementType::Bool), x.shape)};
}

}  // namespace

Operators elementwise_operators() {
  return {
      {"Abs", lower_abs},
      {"Add", binary(Combination::Add)},
      {"And", binary(Combination::And)},
      {"BitwiseAnd", on_truths(binary(Combination::And))},
      {"BitwiseNot", on_truths(unary({Function::Not}))},
      {"BitwiseOr", on_truths(binary(Combination::Or))},
      {"BitwiseXor", on_truths(binary(Combination::Xor))},
      {"Cast", [](const Node& node) { return cast(node.input(0), element_type(node.integer("to"))); }},
      {"CastLike", [](const Node& node) { return cast(node.input(0), node.input(1).type); }},
      {"Ceil", unary({Function::Ceil})},
      {"Celu", lower_celu},
      {"Clip", lower_clip},
      {"Div", fractional(Combination::Divide)},
      {"Dropout", lower_dropout},
      {"Elu",
       [](const Node& node) {
         return activate(node.input(0), {Function::Elu, node.real("alpha", 1)});
       }},
      {"Equal", binary(Combination::Equal)},
      {"Erf", [](const Node& node) { return cast(activate(node.input(0), Function::Erf), node.input(0).type); }},
      {"Exp", unary({Function::Exp})},
      {"Floor", unary({Function::Floor})},
      {"Gelu", lower_gelu},
      {"Greater", swapped(Combination::Less)},
      {"GreaterOrEqual", swapped(Combination::LessOrEqual)},
      {"HardSigmoid",
       [](const Node& node) {
         return activate(node.input(0), {Function::HardSigmoid, node.real("alpha", 0.2F), node.real("beta", 0.5F)});
       }},
      {"HardSwish", unary({Function::HardSwish})},
      {"Identity", [](const Node& node) { return node.input(0); }},
      {"IsInf", lower_is_infinite},
      {"IsNaN", lower_is_nan},
      {"LeakyRelu",
       [](const Node& node) {
         return activate(node.input(0), {Function::LeakyRelu, node.real("alpha", 0.01F)});
       }},
      {"Less", binary(Combination::Less)},
      {"LessOrEqual", binary(Combination::LessOrEqual)},
      {"Log", unary({Function::Log})},
      {"Max", variadic(Combination::Max)},
      {"Mean",
       [](const Node& node) {
         return scaled(combine_all(Combination::Add, node), 1 / static_cast<float>(node.inputs.size()));
       }},
      {"Min", variadic(Combination::Min)},
      {"Mish", lower_mish},
      {"Mod", lower_mod},
      {"Mul", binary(Combination::Multiply)},
      {"Neg", [](const Node& node) { return negate(node.input(0)); }},
      {"Not", unary({Function::Not})},
      {"Or", binary(Combination::Or)},
      {"PRelu", binary(Combination::PRelu)},
      {"Pow", fractional(Combination::Power)},
      {"Reciprocal", unary({Function::Reciprocal})},
      {"Relu", unary(Activation::relu())},
      {"Round", unary({Function::Round})},
      {"Selu", lower_selu},
      {"Sigmoid", unary({Function::Sigmoid})},
      {"Sign", unary({Function::Sign})},
      {"Softplus", unary({Function::Softplus})},
      {"Softsign", lower_softsign},
      {"Sqrt", unary({Function::Sqrt})},
      {"Sub", binary(Combination::Subtract)},
      {"Sum", variadic(Combination::Add)},
      {"Swish", lower_swish},
      {"Tanh", unary({Function::Tanh})},
      {"ThresholdedRelu", lower_thresholded_relu},
      {"Where", [](const Node& node) { return select(node.input(0), node.input(1), node.input(2)); }},
      {"Xor", binary(Combination::Xor)},
      {"com.microsoft.Gelu", unary({Function::Gelu})},
  };
}

}  // namespace layerscope::onnx_import
