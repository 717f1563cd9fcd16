#include <cmath>
#include <limits>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

Operand lower_gemm(const Node& node) {
  const auto matrix = [&](size_t index, const char* transposed) {
    const Operand& x = node.input(index);
    if (x.rank() != 2) refuse("an input of shape ", to_string(x.shape), " is not a matrix");
    return node.flag(transposed) ? swap_axes(x, 0, 1) : x;
  };
  const Operand left = matrix(0, "transA");
  // Such weights already have their outputs first, so they are not turned there and back.
  const bool is_dense = node.flag("transB") && node.input(1).is_constant() && !left.is_constant();
  const Operand product = scaled(
      is_dense ? apply_one("dense", op::Dense{as_weights(node.input(1))}, {left}) : matmul(left, matrix(1, "transB")),
      node.real("alpha", 1));
  const float beta = node.real("beta", 1);
  return cast(node.has(2) && beta != 0 ? product + scaled(node.input(2), beta) : product, left.type);
}

/// [batch, heads, tokens, width], also from [batch, tokens, heads × width].
Operand split_heads(const Node& node, size_t index, const char* head_count) {
  const Operand& x = node.input(index);
  if (x.rank() == 4) return x;
  const int64_t heads = node.integer(head_count);
  if (x.rank() != 3 || heads < 1) refuse("an input of shape ", to_string(x.shape), " has no ", heads, " heads");
  return swap_axes(reshape(x, {x.shape[0], x.shape[1], heads, x.shape[2] / heads}), 1, 2);
}

/// In grouped attention, neighbouring query heads share one key and value head.
Operand shared_heads(const Operand& x, int64_t query_heads) {
  Integers heads = sequence(query_heads);
  for (int64_t& head : heads) head = head * x.shape[1] / query_heads;
  return pick("repeat", x, {{1, heads}});
}

Operand masked_scores(const Node& node, Operand scores) {
  if (node.has(3)) {
    const Operand& mask = node.input(3);
    if (is_integer(mask.type) || mask.rank() == 0 || mask.shape.back() != scores.shape[3]) {
      refuse("only a mask of floats with a column for each key is supported");
    }
    scores = scores + mask;
  }
  if (!node.flag("is_causal")) return scores;
  const Operand is_future = combine(Combination::Less, positions({scores.shape[2], 1}), positions({scores.shape[3]}));
  return scores + select(is_future, scalar(-std::numeric_limits<float>::infinity()), scalar(0));
}

Operand lower_attention(const Node& node) {
  if (node.has(4) || node.has(5) || node.has(6)) refuse("a cache of keys and values is not supported");
  if (node.real("softcap", 0) != 0) refuse("softcap is not supported");
  if (node.integer("left_window_size", -1) >= 0 || node.integer("right_window_size", -1) >= 0) {
    refuse("a sliding window is not supported");
  }
  const Operand queries = split_heads(node, 0, "q_num_heads");
  const Operand keys = shared_heads(split_heads(node, 1, "kv_num_heads"), queries.shape[1]);
  const Operand values = shared_heads(split_heads(node, 2, "kv_num_heads"), queries.shape[1]);
  const Operand tempered = scaled(queries, node.real("scale", 1 / std::sqrt(static_cast<float>(queries.shape[3]))));
  const Operand scores = masked_scores(node, matmul(tempered, swap_axes(keys, 2, 3)));
  Operand mixed = matmul(apply_one("softmax", op::Softmax{3, 3}, {scores}), values);
  if (node.input(0).rank() == 4) return mixed;
  return reshape(swap_axes(mixed, 1, 2), {mixed.shape[0], mixed.shape[2], mixed.shape[1] * mixed.shape[3]});
}

}  // namespace

Operators matrix_operators() {
  return {
      {"Attention", lower_attention},
      {"Gemm", lower_gemm},
      {"MatMul", [](const Node& node) { return matmul(node.input(0), node.input(1)); }},
  };
}

}  // namespace layerscope::onnx_import
