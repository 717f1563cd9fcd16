#include <algorithm>
#include <cmath>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/fold.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

Operand lower_constant(const Node& node) {
  if (node.has("value_int")) return integer_constant({}, {node.integer("value_int")});
  if (node.has("value_ints")) return integer_list(node.integers("value_ints"));
  if (node.has("value_float")) return scalar(node.real("value_float"));
  if (node.has("value_floats")) {
    const Reals& values = node.attributes.at("value_floats").reals;
    return real_constant({std::ssize(values)}, values);
  }
  return node.tensor("value");
}

Operand lower_constant_of_shape(const Node& node) {
  const Operand value = node.has("value") ? node.tensor("value") : scalar(0);
  return expand(reshape(value, {}), node.constant(0, "shape").integers());
}

Operand lower_shape(const Node& node) {
  const Shape& shape = node.input(0).shape;
  const int64_t rank = std::ssize(shape);
  const auto bounded = [&](int64_t axis) { return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank); };
  const int64_t start = bounded(node.integer("start", 0));
  const int64_t end = std::max(start, bounded(node.integer("end", rank)));
  return integer_list({shape.begin() + start, shape.begin() + end});
}

Operand lower_range(const Node& node) {
  const Operand start = reshape(node.single(0, "start"), {});
  const Operand step = reshape(node.single(2, "step"), {});
  const auto number = [](const Operand& x) -> double {
    return is_integer(x.type) ? static_cast<double>(x.integers()[0]) : x.reals()[0];
  };
  const double count = std::ceil((number(node.single(1, "limit")) - number(start)) / number(step));
  if (!(count <= kMaxElements)) refuse("its range has no end, or one past the limit of ", kMaxElements, " elements");
  return cast(start + positions({static_cast<int64_t>(std::max(count, 0.0))}) * step, start.type);
}

Operand lower_eye_like(const Node& node) {
  const Operand& x = node.input(0);
  if (x.rank() != 2) refuse("an input of shape ", to_string(x.shape), " is not a matrix");
  const Operand diagonal = positions({x.shape[0], 1}) + integer_list({node.integer("k", 0)});
  return cast(combine(Combination::Equal, diagonal, positions({x.shape[1]})),
              node.has("dtype") ? element_type(node.integer("dtype")) : x.type);
}

Operand lower_non_zero(const Node& node) {
  const Operand& x = node.constant(0, "input");
  const Reals values = x.reals();
  Integers coordinates;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t stride = x.size_of_axes(axis + 1, x.rank());
    for (int64_t index = 0; index < std::ssize(values); ++index) {
      if (values[index] != 0) coordinates.push_back(index / stride % x.shape[axis]);
    }
  }
  return integer_constant({x.rank(), std::ssize(values) - std::ranges::count(values, 0.0F)}, std::move(coordinates));
}

/// A product with a triangle of ones.
Operand computed_cumulative_sum(const Node& node, int axis) {
  const Operand& x = node.input(0);
  const Operand terms = positions({x.shape[axis], 1});
  const Operand sums = positions({x.shape[axis]});
  const Combination precedes = node.flag("exclusive") ? Combination::Less : Combination::LessOrEqual;
  const Operand counts = node.flag("reverse") ? combine(precedes, sums, terms) : combine(precedes, terms, sums);
  const Operand rows = swap_axes(x, axis, -1);
  const Operand product =
      apply_one("cumulative sum", op::MatMul{}, {reshape(rows, with_rank(rows.shape, 2)), cast(counts, x.type)});
  return swap_axes(reshape(product, rows.shape), axis, -1);
}

Operand lower_cumulative_sum(const Node& node) {
  const Operand& x = node.input(0);
  const int axis = x.axis(node.single(1, "axis").integers()[0]);
  if (!x.is_constant()) return computed_cumulative_sum(node, axis);
  const int64_t length = x.shape[axis];
  const int64_t stride = x.size_of_axes(axis + 1, x.rank());
  const Picks order{{axis, node.flag("reverse") ? sequence(length, length - 1, -1) : sequence(length)}};
  const bool exclusive = node.flag("exclusive");

  Operand result = pick("reverse", x, order);
  const auto accumulate = [&](const auto& terms) {
    auto sums = terms;
    for (int64_t index = 0; index < std::ssize(sums); ++index) {
      const auto before =
          index / stride % length == 0 ? 0 : sums[index - stride] + (exclusive ? terms[index - stride] : 0);
      sums[index] = before + (exclusive ? 0 : terms[index]);
    }
    return std::make_shared<const Numbers>(std::move(sums));
  };
  result.numbers = std::visit(accumulate, *result.numbers);
  result.given_format = {};
  return pick("reverse", result, order);
}

/// For functions that no layer computes, but that tables of position encodings are made with.
Lowering constant_function(double (*function)(double)) {
  return [function](const Node& node) {
    const Operand& x = node.constant(0, "input");
    Reals values = x.reals();
    for (float& value : values) value = static_cast<float>(function(value));
    return cast(real_constant(x.shape, std::move(values)), x.type);
  };
}

}  // namespace

Operators constant_operators() {
  return {
      {"Constant", lower_constant},
      {"ConstantOfShape", lower_constant_of_shape},
      {"Cos", constant_function([](double x) { return std::cos(x); })},
      {"CumSum", lower_cumulative_sum},
      {"EyeLike", lower_eye_like},
      {"NonZero", lower_non_zero},
      {"Range", lower_range},
      {"Shape", lower_shape},
      {"Sin", constant_function([](double x) { return std::sin(x); })},
      {"Size", [](const Node& node) { return integer_constant({}, {node.input(0).size()}); }},
  };
}

}  // namespace layerscope::onnx_import
