#include "engine/onnx/compose/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/builder.h"
#include "engine/onnx/compose/fold.h"
#include "engine/onnx/compose/movement.h"

namespace layerscope::onnx_import {
namespace {

// In the order of their enumerations.
constexpr std::array kCombinationNames{"add",   "subtract", "multiply", "divide", "min",   "max",  "power",
                                       "prelu", "and",      "or",       "xor",    "equal", "less", "less or equal"};
constexpr std::array kFunctionNames{"identity", "clip",  "leaky relu", "hard sigmoid", "hard swish", "sigmoid",
                                    "tanh",     "silu",  "gelu",       "gelu",         "elu",        "softplus",
                                    "erf",      "exp",   "log",        "sqrt",         "reciprocal", "abs",
                                    "sign",     "floor", "ceil",       "round",        "not",        "snap"};
constexpr std::array kReductionNames{"sum", "mean", "max", "min", "product", "argmax", "argmin"};

std::string kind_of(const Activation& activation) {
  if (activation == Activation::relu()) return "relu";
  return activation == Activation::relu6() ? "relu6" : kFunctionNames.at(static_cast<size_t>(activation.kind));
}

std::string kind_of(const op::Reduce& reduce, int rank) {
  const bool is_spatial = rank > 3 && reduce.first_axis == 2 && reduce.last_axis == rank - 1;
  if (is_spatial && reduce.kind == Reduction::Mean) return "global average pool";
  if (is_spatial && reduce.kind == Reduction::Max) return "global max pool";
  return concatenate("reduce ", kReductionNames.at(static_cast<size_t>(reduce.kind)));
}

bool keeps_integers(Function function) {
  return function == Function::Clamp || function == Function::Abs || function == Function::Sign;
}

Operand computed_cast(const Operand& x, ElementType type) {
  const TypeTraits& from = traits_of(x.type);
  const TypeTraits& to = traits_of(type);
  if (type == ElementType::Bool) return activate(combine(Combination::Equal, x, scalar(0)), Function::Not);
  if (!is_integer(type)) return to.bits == 16 ? convert(x, format_of_type(type)) : with_codes_computed(x);
  if (!is_integer(x.type)) return truncate(x);
  if ((from.lowest < 0 && to.lowest == 0) || (to.bits < 32 && from.highest > to.highest)) {
    refuse("a cast of a computed ", from.name, " tensor to ", to.name, " can wrap around, which is not supported");
  }
  return with_codes_computed(x);
}

/// Both have rank 2 or more.
Operand multiply_matrices(const Operand& a, const Operand& b) {
  const bool is_one_matrix = b.size_of_axes(0, b.rank() - 2) == 1;
  if (a.is_constant() || !b.is_constant() || !is_one_matrix) return apply_one("matmul", op::MatMul{}, {a, b});
  const Operand weights = swap_axes(reshape(b, {b.shape.end() - 2, b.shape.end()}), 0, 1);
  const Operand product = apply_one("dense", op::Dense{as_weights(weights)}, {a});
  return reshape(product, with_rank(product.shape, b.rank()));
}

}  // namespace

Operand combine(Combination kind, const Operand& a, const Operand& b) {
  return apply_one(kCombinationNames.at(static_cast<size_t>(kind)), op::Elementwise{kind}, {a, b});
}

Operand scaled(const Operand& x, float factor) { return factor == 1 ? x : x * scalar(factor); }

Operand activate(const Operand& x, const Activation& activation) {
  Operand result = apply_one(kind_of(activation), op::Activate{activation}, {x});
  const bool is_truth = activation.kind == Function::Not;
  if (!is_truth && !(is_integer(x.type) && keeps_integers(activation.kind))) return result;
  result.type = is_truth ? ElementType::Bool : x.type;
  return result.is_constant() ? cast_constant(result, result.type) : result;
}

Operand truncate(const Operand& x) {
  return activate(activate(x, Function::Abs), Function::Floor) * activate(x, Function::Sign);
}

Operand cast(const Operand& x, ElementType type) {
  if (x.type == type) return x;
  Operand result = x.is_constant() ? cast_constant(x, type) : computed_cast(x, type);
  result.type = type;
  result.builder = x.builder;
  return result;
}

Operand reduce(const Operand& x, Reduction kind, Integers axes) {
  for (int64_t& axis : axes) axis = x.axis(axis);
  std::ranges::sort(axes);
  Operand result = x;
  for (size_t first = 0; first < axes.size();) {
    size_t last = first;
    while (last + 1 < axes.size() && axes[last + 1] <= axes[last] + 1) ++last;
    const op::Reduce run{kind, static_cast<int>(axes[first]), static_cast<int>(axes[last])};
    result = apply_one(kind_of(run, x.rank()), run, {result});
    first = last + 1;
  }
  return result;
}

Integers spatial_axes(const Operand& x) {
  if (x.rank() < 3) refuse("an input of shape ", to_string(x.shape), " has no spatial axis");
  return sequence(x.rank() - 2, 2);
}

Operand matmul(const Operand& a, const Operand& b) {
  if (a.rank() == 0 || b.rank() == 0) refuse("a scalar is not a matrix");
  const Operand product = multiply_matrices(reshape(a, with_rank(a.shape, 2)), b.rank() == 1 ? along_axis(b, 0, 2) : b);
  Shape shape = product.shape;
  if (a.rank() == 1) shape.erase(shape.end() - 2);
  if (b.rank() == 1) shape.pop_back();
  return reshape(product, shape);
}

op::Weights as_weights(const Operand& constant) {
  if (constant.size() == 0) refuse("its weights of shape ", to_string(constant.shape), " are empty");
  op::Weights weights{std::make_shared<const Tensor>(Tensor{constant.shape, constant.reals()})};
  if (constant.given_format.axis == 0) {
    weights.given_format = constant.given_format;
  } else if (constant.builder != nullptr) {
    constant.builder->note("Weights whose scales do not run along the output channels keep their values in fp32.");
  }
  return weights;
}

}  // namespace layerscope::onnx_import
