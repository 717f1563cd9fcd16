#include <algorithm>
#include <cctype>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

using Cell = op::Recurrent::Cell;

/// Hands out a node's activations in order. Each takes the next alpha and beta, if it has such a parameter.
class ActivationList {
 public:
  explicit ActivationList(const Node& node) {
    if (node.has("activations")) names_ = node.attributes.at("activations").strings;
    if (node.has("activation_alpha")) alphas_ = node.attributes.at("activation_alpha").reals;
    if (node.has("activation_beta")) betas_ = node.attributes.at("activation_beta").reals;
  }

  Activation next(const std::string& fallback) {
    std::string name = take(names_, fallback);
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (name == "sigmoid") return {Function::Sigmoid};
    if (name == "tanh") return {Function::Tanh};
    if (name == "relu") return Activation::relu();
    if (name == "softplus") return {Function::Softplus};
    if (name == "leakyrelu") return {Function::LeakyRelu, take(alphas_, 0.01F)};
    if (name == "elu") return {Function::Elu, take(alphas_, 1.0F)};
    if (name == "hardsigmoid") return {Function::HardSigmoid, take(alphas_, 0.2F), take(betas_, 0.5F)};
    if (name == "affine" && take(alphas_, 1.0F) == 1 && take(betas_, 0.0F) == 0) return {};
    refuse("the activation ", name, " is not supported");
  }

 private:
  template <typename T>
  static T take(std::vector<T>& list, const T& fallback) {
    if (list.empty()) return fallback;
    T first = list.front();
    list.erase(list.begin());
    return first;
  }

  std::vector<std::string> names_;
  Reals alphas_;
  Reals betas_;
};

void refuse_unsupported_options(const Node& node, int64_t steps) {
  if (node.has("clip")) refuse("clipping the gates is not supported");
  if (node.flag("input_forget")) refuse("coupled input and forget gates are not supported");
  if (node.has(7) && !node.input(7).is_all(0)) refuse("peepholes are not supported");
  if (node.has(4) && !node.constant(4, "sequence lengths").is_all(static_cast<float>(steps))) {
    refuse("sequences shorter than the input are not supported");
  }
}

Operand one_direction(const Operand& x, int64_t direction) { return drop_axes(slice(x, 0, direction, 1), {0}); }

/// ONNX orders an LSTM's gates i, o, f, g, and the engine i, f, g, o.
Operand in_gate_order(const Operand& x, Cell cell) {
  if (cell != Cell::Lstm) return x;
  const int64_t rows = x.shape[x.axis(0)];
  if (rows % 4 != 0) refuse(rows, " rows do not form four gates");
  return pick("gates", x, {{0, pick("gates", positions({4, rows / 4}), {{0, {0, 2, 3, 1}}}).integers()}});
}

op::Recurrent cell_of(const Node& node, Cell cell, int64_t direction, ActivationList& activations) {
  const auto weights = [&](size_t index) {
    return as_weights(in_gate_order(one_direction(node.constant(index, "weights"), direction), cell));
  };
  op::Recurrent result{.cell = cell, .input_weights = weights(1), .hidden_weights = weights(2)};
  if (node.has(3)) {
    const Operand biases = one_direction(node.constant(3, "biases"), direction);
    const int64_t half = biases.size() / 2;
    result.input_bias = in_gate_order(slice(biases, 0, 0, half), cell).reals();
    result.hidden_bias = in_gate_order(slice(biases, 0, half, half), cell).reals();
  }
  if (cell != Cell::Simple) result.gate = activations.next("sigmoid");
  result.candidate = activations.next("tanh");
  if (cell == Cell::Lstm) result.output = activations.next("tanh");
  result.backward = direction == 1 || node.text("direction", "forward") == "reverse";
  result.reset_after_product = node.flag("linear_before_reset");
  return result;
}

/// Between the node's layout and the one with steps, or directions, before the batch.
Operand batch_second(const Node& node, const Operand& x) { return node.flag("layout") ? swap_axes(x, 0, 1) : x; }

/// Each direction's results, with an axis of directions where ONNX has it.
std::vector<Operand> run_direction(const Node& node, const std::string& kind, const Operand& x, op::Recurrent cell,
                                   int64_t direction) {
  const Shape& recurrence = cell.hidden_weights.tensor->shape;
  if (recurrence.size() != 2) refuse("its hidden weights are not matrices");
  const Shape state{x.shape[1], recurrence[1]};
  std::vector<Operand> operands{x};
  for (size_t index = 5; index <= (cell.cell == Cell::Lstm ? 6 : 5); ++index) {
    operands.push_back(node.has(index) ? one_direction(batch_second(node, node.input(index)), direction)
                                       : expand(scalar(0), state));
  }
  std::vector<Operand> results = apply_all(kind, std::move(cell), std::move(operands));
  for (Operand& result : results) {
    Shape shape = result.shape;
    shape.insert(shape.end() - 2, 1);
    result = reshape(result, shape);
  }
  return results;
}

Lowering recurrent(const std::string& kind, Cell cell) {
  return [=](const Node& node) {
    if (node.input(0).rank() != 3) refuse("an input of shape ", to_string(node.input(0).shape), " is no sequence");
    const Operand x = batch_second(node, node.input(0));
    refuse_unsupported_options(node, x.shape[0]);
    ActivationList activations(node);
    std::vector<Operand> results = run_direction(node, kind, x, cell_of(node, cell, 0, activations), 0);
    if (node.text("direction", "forward") == "bidirectional") {
      const std::vector<Operand> backward = run_direction(node, kind, x, cell_of(node, cell, 1, activations), 1);
      for (size_t index = 0; index < results.size(); ++index) {
        results[index] = concat({results[index], backward[index]}, results[index].rank() - 3);
      }
    }
    if (node.flag("layout")) {
      for (Operand& result : results) result = move_axis(result, -2, 0);
    }
    return results;
  };
}

}  // namespace

Operators recurrent_operators() {
  return {
      {"GRU", recurrent("gru", Cell::Gru)},
      {"LSTM", recurrent("lstm", Cell::Lstm)},
      {"RNN", recurrent("rnn", Cell::Simple)},
  };
}

}  // namespace layerscope::onnx_import
