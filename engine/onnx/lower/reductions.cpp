#include <limits>

#include "engine/graph/error.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

using Reducer = std::function<Operand(const Operand& x, const Integers& axes)>;

Reducer plain(Reduction kind) {
  return [kind](const Operand& x, const Integers& axes) { return reduce(x, kind, axes); };
}

Operand sum_of_magnitudes(const Operand& x, const Integers& axes) {
  return reduce(activate(x, Function::Abs), Reduction::Sum, axes);
}

Operand sum_of_squares(const Operand& x, const Integers& axes) { return reduce(x * x, Reduction::Sum, axes); }

Operand euclidean_length(const Operand& x, const Integers& axes) {
  return activate(sum_of_squares(x, axes), Function::Sqrt);
}

Operand log_of_sum(const Operand& x, const Integers& axes) {
  return activate(reduce(x, Reduction::Sum, axes), Function::Log);
}

Operand log_of_summed_exponentials(const Operand& x, const Integers& axes) {
  constexpr float kFinite = std::numeric_limits<float>::max();
  const Operand real = cast(x, ElementType::Float32);
  const Operand largest = clamp(reduce(real, Reduction::Max, axes), -kFinite, kFinite);
  return log_of_sum(activate(real - largest, Function::Exp), axes) + largest;
}

Operand with_kept_axes(const Node& node, const Operand& reduced, const Integers& axes) {
  return node.flag("keepdims", true) ? reduced : drop_axes(reduced, axes);
}

Lowering reduction(const Reducer& reducer) {
  return [reducer](const Node& node) {
    const Operand& x = node.input(0);
    Integers axes = node.integers("axes", 1, Integers{});
    if (axes.empty() && !node.flag("noop_with_empty_axes")) axes = sequence(x.rank());
    return with_kept_axes(node, cast(reducer(x, axes), x.type), axes);
  };
}

Lowering position_of(Reduction kind) {
  return [kind](const Node& node) {
    const Operand& x = node.input(0);
    const int axis = x.axis(node.integer("axis", 0));
    if (!node.flag("select_last_index")) return with_kept_axes(node, reduce(x, kind, {axis}), {axis});
    const int64_t last = x.shape[axis] - 1;
    const Operand from_end = reduce(pick("reverse", x, {{axis, sequence(last + 1, last, -1)}}), kind, {axis});
    return with_kept_axes(node, integer_constant({}, {last}) - from_end, {axis});
  };
}

/// Finds the best element, puts it out of the running and starts again, which takes four layers each time.
Results lower_top_k(const Node& node) {
  constexpr int64_t kMostChosen = 1000;
  constexpr float kFinite = std::numeric_limits<float>::max();
  const Operand& x = node.input(0);
  const int axis = x.axis(node.integer("axis", -1));
  const Integers count = node.integers("k", 1);
  if (count.size() != 1 || count[0] < 1 || count[0] > std::min(x.shape[axis], kMostChosen)) {
    refuse("k must be from 1 to ", std::min(x.shape[axis], kMostChosen));
  }
  const Operand places = along_axis(integer_list(sequence(x.shape[axis])), axis, x.rank());
  const Operand real = cast(x, ElementType::Float32);
  Operand left = clamp(node.flag("largest", true) ? real : scaled(real, -1), -kFinite, kFinite);
  std::vector<Operand> chosen{reduce(left, Reduction::ArgMax, {axis})};
  while (std::ssize(chosen) < count[0]) {
    // The logarithm of "not chosen" is 0 or −∞.
    const Operand is_left = activate(combine(Combination::Equal, chosen.back(), places), Function::Not);
    left = left + activate(is_left, Function::Log);
    chosen.push_back(reduce(left, Reduction::ArgMax, {axis}));
  }
  const Operand indices = concat(std::move(chosen), axis);
  const Node gathering{node.opset, {x, indices}, {{"axis", {.integers = {axis}}}}};
  return std::vector{operators().at("GatherElements")(gathering).operands[0], indices};
}

Lowering global_pool(Reduction kind) {
  return [kind](const Node& node) { return reduce(node.input(0), kind, spatial_axes(node.input(0))); };
}

}  // namespace

Operators reduction_operators() {
  return {
      {"ArgMax", position_of(Reduction::ArgMax)},
      {"ArgMin", position_of(Reduction::ArgMin)},
      {"GlobalAveragePool", global_pool(Reduction::Mean)},
      {"GlobalMaxPool", global_pool(Reduction::Max)},
      {"ReduceL1", reduction(sum_of_magnitudes)},
      {"ReduceL2", reduction(euclidean_length)},
      {"ReduceLogSum", reduction(log_of_sum)},
      {"ReduceLogSumExp", reduction(log_of_summed_exponentials)},
      {"ReduceMax", reduction(plain(Reduction::Max))},
      {"ReduceMean", reduction(plain(Reduction::Mean))},
      {"ReduceMin", reduction(plain(Reduction::Min))},
      {"ReduceProd", reduction(plain(Reduction::Product))},
      {"ReduceSum", reduction(plain(Reduction::Sum))},
      {"ReduceSumSquare", reduction(sum_of_squares)},
      {"TopK", lower_top_k},
  };
}

}  // namespace layerscope::onnx_import
