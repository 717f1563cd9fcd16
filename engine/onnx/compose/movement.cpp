#include "engine/onnx/compose/movement.h"

#include <algorithm>
#include <numeric>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/fold.h"

namespace layerscope::onnx_import {
namespace {

/// Positions are computed in fp32.
constexpr int64_t kMaxComputedPosition = int64_t{1} << 24;

/// The longest row for which the positions are whole, aligned rows of a tensor of `size` elements.
int64_t common_run(const Integers& flat_positions, int64_t size) {
  int64_t run = std::gcd(size, std::ssize(flat_positions));
  for (int64_t index = 0; index < std::ssize(flat_positions) && run > 1; ++index) {
    const bool continues = index > 0 && flat_positions[index] == flat_positions[index - 1] + 1;
    if (!continues) run = std::gcd(run, std::gcd(index, flat_positions[index]));
  }
  return std::max<int64_t>(run, 1);
}

}  // namespace

Operand reshape(const Operand& x, const Shape& shape) {
  check_rank(shape.size());
  return shape == x.shape ? x : apply_one("reshape", op::Reshape{shape}, {x});
}

Operand drop_axes(const Operand& x, const Integers& axes) {
  Shape shape = x.shape;
  for (const int64_t axis : axes) shape[x.axis(axis)] = -1;
  std::erase(shape, -1);
  return reshape(x, shape);
}

Operand along_axis(const Operand& list, int axis, int rank) {
  Shape shape(rank, 1);
  shape[normal_axis(axis, rank)] = list.size();
  return reshape(list, shape);
}

Operand transpose(const Operand& x, const Integers& order) {
  const Integers unmoved = sequence(x.rank());
  if (order == unmoved) return x;
  if (!std::ranges::is_permutation(order, unmoved)) {
    refuse("the order ", to_string(order), " does not name each axis of ", to_string(x.shape), " once");
  }
  reserve_indices(x.shape);
  return apply_one("transpose", op::Remap::transpose(x.shape, {order.begin(), order.end()}), {x});
}

Operand swap_axes(const Operand& x, int64_t first, int64_t second) {
  Integers order = sequence(x.rank());
  std::swap(order[x.axis(first)], order[x.axis(second)]);
  return transpose(x, order);
}

Operand move_axis(const Operand& x, int64_t from, int64_t to) {
  Integers order = sequence(x.rank());
  order.erase(order.begin() + x.axis(from));
  order.insert(order.begin() + x.axis(to), x.axis(from));
  return transpose(x, order);
}

Operand pick(const std::string& kind, const Operand& x, const Picks& picks, float fill) {
  reserve_indices(x.shape);
  op::Remap remap = op::Remap::identity(x.shape);
  remap.fill = fill;
  bool moves = false;
  for (const auto& [axis, indices] : picks) {
    moves = moves || indices != sequence(x.shape[axis]);
    remap.axes[axis].indices.assign(indices.begin(), indices.end());
  }
  return moves ? apply_one(kind, std::move(remap), {x}) : x;
}

Operand slice(const Operand& x, int axis, int64_t first, int64_t count) {
  return pick("slice", x, {{x.axis(axis), sequence(count, first)}});
}

Operand pick_flat(const std::string& kind, const Operand& x, const Integers& flat_positions, const Shape& shape) {
  const int64_t run = common_run(flat_positions, x.size());
  Integers rows(flat_positions.size() / run);
  for (size_t row = 0; row < rows.size(); ++row) rows[row] = flat_positions[row * run] / run;
  return reshape(pick(kind, run == 1 ? flatten(x) : reshape(x, {x.size() / run, run}), {{0, rows}}), shape);
}

Operand expand(const Operand& x, const Shape& shape) {
  check_rank(shape.size());
  const Shape target = broadcast(x.shape, shape);
  if (element_count(target) == x.size()) return reshape(x, target);
  const Operand source = reshape(x, with_rank(x.shape, target.size()));
  return apply_one("repeat", broadcasting_remap(source.shape, target), {source});
}

Operand concat(std::vector<Operand> parts, int axis) {
  const auto is_empty = [](const Operand& part) { return part.size() == 0; };
  if (!std::ranges::all_of(parts, is_empty)) std::erase_if(parts, is_empty);
  return parts.size() == 1 ? parts[0] : apply_one("concat", op::Concat{axis}, std::move(parts));
}

int64_t normal_index(int64_t index, int64_t size) {
  if (index < -size || index >= size) refuse("the index ", index, " lies outside an axis of size ", size);
  return index < 0 ? index + size : index;
}

Operand gather(const Operand& x, const Operand& indices, int axis) {
  if (!indices.is_constant()) {
    if (x.shape[axis] > kMaxComputedPosition) {
      refuse("choosing among ", x.shape[axis], " elements is past the limit of ", kMaxComputedPosition);
    }
    Operand result = apply_one("gather", op::Gather{axis}, {x, indices});
    result.type = x.type;
    return result;
  }
  Integers chosen = indices.integers();
  for (int64_t& index : chosen) index = normal_index(index, x.shape[axis]);
  Shape shape = x.shape;
  shape.insert(shape.erase(shape.begin() + axis), indices.shape.begin(), indices.shape.end());
  return reshape(pick("gather", x, {{axis, chosen}}), shape);
}

Operand select(const Operand& condition, const Operand& yes, const Operand& no) {
  const Shape shape = broadcast(condition.shape, broadcast(yes.shape, no.shape));
  if (condition.is_all(0) || condition.is_all(1)) return expand(condition.is_all(1) ? yes : no, shape);

  const Operand both = concat({flatten(yes), flatten(no)}, 0);
  const Operand truths = flatten(expand(condition, shape));
  const Integers if_true = expand(positions(yes.shape), shape).integers();
  Integers chosen = expand(integer_constant(no.shape, sequence(no.size(), yes.size())), shape).integers();
  if (truths.is_constant()) {
    const Integers holds = truths.integers();
    for (size_t index = 0; index < chosen.size(); ++index) {
      if (holds[index] != 0) chosen[index] = if_true[index];
    }
    return pick_flat("where", both, chosen, shape);
  }
  op::ScaleShift to_position{0, Reals(chosen.size()), {chosen.begin(), chosen.end()}};
  std::ranges::transform(if_true, chosen, to_position.scale.begin(), std::minus());
  return reshape(gather(both, apply_one("position", std::move(to_position), {truths}), 0), shape);
}

}  // namespace layerscope::onnx_import
