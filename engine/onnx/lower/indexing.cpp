#include <algorithm>

#include "engine/graph/error.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/movement.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

Integers slice_indices(int64_t size, int64_t start, int64_t end, int64_t step) {
  if (step == 0) refuse("its step is 0");
  if (size == 0) return {};
  step = std::clamp(step, -size, size);
  const auto bounded = [&](int64_t index, int64_t least) {
    return std::clamp(index < 0 ? index + size : index, least, step > 0 ? size : size - 1);
  };
  start = bounded(start, 0);
  end = bounded(end, step > 0 ? 0 : -1);
  return sequence(std::max<int64_t>((end - start + step + (step > 0 ? -1 : 1)) / step, 0), start, step);
}

Operand lower_slice(const Node& node) {
  const Operand& x = node.input(0);
  const Integers starts = node.integers("starts", 1);
  const Integers ends = node.integers("ends", 2);
  const Integers axes = node.integers("axes", 3, sequence(std::ssize(starts)));
  const Integers steps = node.integers("steps", 4, Integers(starts.size(), 1));
  if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size()) {
    refuse("its starts, ends, axes and steps differ in number");
  }
  Picks picks;
  for (size_t index = 0; index < axes.size(); ++index) {
    const int axis = x.axis(axes[index]);
    picks.emplace_back(axis, slice_indices(x.shape[axis], starts[index], ends[index], steps[index]));
  }
  return pick("slice", x, picks);
}

/// Negative padding crops first, and the border is then made from what is left.
Integers padded_indices(const std::string& mode, int64_t size, int64_t before, int64_t after) {
  if (std::max(before, after) > kMaxElements || std::min(before, after) < -size) {
    refuse("padding of ", before, " and ", after, " does not fit an axis of size ", size);
  }
  const int64_t first = std::max<int64_t>(-before, 0);
  const int64_t kept = size - first + std::min<int64_t>(after, 0);
  const auto modulo = [](int64_t index, int64_t period) { return (index % period + period) % period; };
  Integers indices = sequence(size + before + after, -before - first);
  for (int64_t& index : indices) {
    if (index >= 0 && index < kept) {
      index += first;
    } else if (mode == "constant") {
      index = op::Remap::kFill;
    } else if (kept <= 0) {
      refuse("an empty axis has no border to repeat");
    } else if (mode == "edge" || kept == 1) {
      index = first + std::clamp<int64_t>(index, 0, kept - 1);
    } else if (mode == "reflect") {
      index = first + kept - 1 - std::abs(modulo(index, 2 * (kept - 1)) - (kept - 1));
    } else if (mode == "wrap") {
      index = first + modulo(index, kept);
    } else {
      refuse("the mode ", mode, " is not supported");
    }
  }
  return indices;
}

Operand lower_pad(const Node& node) {
  const Operand& x = node.input(0);
  const Integers pads = node.integers("pads", 1);
  const Integers axes = node.integers("axes", 3, sequence(x.rank()));
  if (pads.size() != 2 * axes.size()) refuse(pads.size(), " pads do not fit ", axes.size(), " axes");
  Picks picks;
  for (size_t index = 0; index < axes.size(); ++index) {
    const int axis = x.axis(axes[index]);
    picks.emplace_back(
        axis, padded_indices(node.text("mode", "constant"), x.shape[axis], pads[index], pads[index + axes.size()]));
  }
  return pick("pad", x, picks, node.has(2) && node.input(2).size() == 0 ? 0 : node.real("value", 2, 0));
}

Operand lower_tile(const Node& node) {
  const Operand& x = node.input(0);
  const Integers repeats = node.constant(1, "repeats").integers();
  if (std::ssize(repeats) != x.rank()) refuse(repeats.size(), " repeats do not fit ", x.rank(), " axes");
  Picks picks;
  for (int axis = 0; axis < x.rank(); ++axis) {
    picks.emplace_back(axis, expand(positions({x.shape[axis]}), {repeats[axis], 1}).integers());
  }
  return pick("repeat", x, picks);
}

Operand lower_triangle(const Node& node) {
  const Operand& x = node.input(0);
  const Operand offset = node.has(1) ? reshape(node.single(1, "diagonal"), {}) : integer_list({0});
  const Operand diagonal = positions({x.shape[x.axis(-2)], 1}) + offset;
  const Operand columns = positions({x.shape.back()});
  const Operand kept = node.flag("upper", true) ? combine(Combination::LessOrEqual, diagonal, columns)
                                                : combine(Combination::LessOrEqual, columns, diagonal);
  return select(kept, x, cast(scalar(0), x.type));
}

/// Row-major positions in a node's data, and the shape that they form.
struct Addressed {
  Integers flat_positions;
  Shape shape;
};

/// For GatherND and ScatterND: the last axis of the indices holds coordinates.
Addressed address_slices(const Node& node) {
  const Operand& x = node.input(0);
  const Operand& indices = node.constant(1, "indices");
  const int batch_axes = indices.axis(node.integer("batch_dims", 0));
  const int64_t depth = indices.shape.back();
  if (depth < 1 || batch_axes + depth > x.rank() || indices.size() == 0 ||
      !std::equal(x.shape.begin(), x.shape.begin() + batch_axes, indices.shape.begin())) {
    refuse("indices of shape ", to_string(indices.shape), " do not fit data of shape ", to_string(x.shape));
  }
  Addressed result{.shape = {indices.shape.begin(), indices.shape.end() - 1}};
  result.shape.insert(result.shape.end(), x.shape.begin() + batch_axes + depth, x.shape.end());
  result.flat_positions.reserve(reserve_constant(result.shape));

  const Integers coordinates = indices.integers();
  const int64_t run = x.size_of_axes(static_cast<int>(batch_axes + depth), x.rank());
  const int64_t per_batch = indices.size_of_axes(batch_axes, indices.rank());
  for (int64_t first = 0; first < std::ssize(coordinates); first += depth) {
    int64_t row = first / per_batch;
    for (int64_t axis = 0; axis < depth; ++axis) {
      const int64_t size = x.shape[batch_axes + axis];
      row = row * size + normal_index(coordinates[first + axis], size);
    }
    for (int64_t column = 0; column < run; ++column) result.flat_positions.push_back(row * run + column);
  }
  return result;
}

/// For GatherElements and ScatterElements, each index replaces one coordinate of its own position. This gives the
/// row-major positions for indices of 0.
Operand first_elements(const Node& node) {
  const Operand& x = node.input(0);
  const Operand& indices = node.input(1);
  if (indices.rank() != x.rank()) refuse("its indices and its data differ in rank");
  const int axis = x.axis(node.integer("axis", 0));
  Picks corner;
  for (int each = 0; each < x.rank(); ++each) {
    corner.emplace_back(each, sequence(indices.shape[each], 0, each == axis ? 0 : 1));
  }
  return pick("corner", positions(x.shape), corner);
}

Addressed address_elements(const Node& node) {
  const Operand& x = node.input(0);
  const Operand& indices = node.constant(1, "indices");
  const int axis = x.axis(node.integer("axis", 0));
  Addressed result{first_elements(node).integers(), indices.shape};
  const Integers chosen = indices.integers();
  const int64_t stride = x.size_of_axes(axis + 1, x.rank());
  for (size_t index = 0; index < chosen.size(); ++index) {
    result.flat_positions[index] += normal_index(chosen[index], x.shape[axis]) * stride;
  }
  return result;
}

Lowering gathering(Addressed (*address)(const Node&)) {
  return [address](const Node& node) {
    const Addressed sources = address(node);
    return pick_flat("gather", node.input(0), sources.flat_positions, sources.shape);
  };
}

Results lower_gather_elements(const Node& node) {
  const Operand& x = node.input(0);
  const Operand& indices = node.input(1);
  if (indices.is_constant()) return gathering(address_elements)(node);
  const int axis = x.axis(node.integer("axis", 0));
  const Operand wraps = combine(Combination::Less, indices, scalar(0));
  const Operand steps = indices + scaled(wraps, static_cast<float>(x.shape[axis]));
  const auto stride = static_cast<float>(x.size_of_axes(axis + 1, x.rank()));
  return gather(flatten(x), scaled(steps, stride) + first_elements(node), 0);
}

/// A scatter to constant places is a gather from the data and the updates together.
Lowering scattering(Addressed (*address)(const Node&)) {
  return [address](const Node& node) {
    if (node.text("reduction", "none") != "none") refuse("the reduction ", node.text("reduction"), " is not supported");
    const Operand& x = node.input(0);
    const Operand& updates = node.input(2);
    const Integers targets = address(node).flat_positions;
    if (std::ssize(targets) != updates.size())
      refuse(updates.size(), " updates do not fit ", targets.size(), " places");
    Integers sources = sequence(x.size());
    for (int64_t update = 0; update < updates.size(); ++update) sources[targets[update]] = x.size() + update;
    return pick_flat("scatter", concat({flatten(x), flatten(updates)}, 0), sources, x.shape);
  };
}

Operand lower_reverse_sequence(const Node& node) {
  const Operand& x = node.input(0);
  const int axis = x.axis(node.integer("time_axis", 0));
  const int64_t steps = x.shape[axis];
  if (!node.constant(1, "sequence lengths").is_all(static_cast<float>(steps))) {
    refuse("sequences shorter than the input are not supported");
  }
  return pick("reverse", x, {{axis, sequence(steps, steps - 1, -1)}});
}

Operand lower_one_hot(const Node& node) {
  const Operand& indices = node.input(0);
  const int64_t depth = node.single(1, "depth").integers()[0];
  const Operand& values = node.input(2);
  if (values.shape != Shape{2}) refuse("it needs two values, not ", values.size());
  const int axis = normal_axis(node.integer("axis", -1), indices.rank() + 1);
  Shape shape = indices.shape;
  shape.insert(shape.begin() + axis, 1);
  const Operand chosen = reshape(cast(indices, ElementType::Int64), shape);
  const auto equals_from = [&](int64_t first) {
    return combine(Combination::Equal, chosen, along_axis(integer_list(sequence(depth, first)), axis, chosen.rank()));
  };
  const Operand forwards = equals_from(0);
  return gather(values, combine(Combination::Or, forwards, equals_from(-depth)), 0);
}

Operand lower_gather(const Node& node) {
  return gather(node.input(0), node.input(1), node.input(0).axis(node.integer("axis", 0)));
}

}  // namespace

Operators indexing_operators() {
  return {
      {"Gather", lower_gather},
      {"GatherElements", lower_gather_elements},
      {"GatherND", gathering(address_slices)},
      {"OneHot", lower_one_hot},
      {"Pad", lower_pad},
      {"ReverseSequence", lower_reverse_sequence},
      {"Scatter", scattering(address_elements)},
      {"ScatterElements", scattering(address_elements)},
      {"ScatterND", scattering(address_slices)},
      {"Slice", lower_slice},
      {"Tile", lower_tile},
      {"Trilu", lower_triangle},
  };
}

}  // namespace layerscope::onnx_import
