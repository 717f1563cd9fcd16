#pragma once

#include <string>

#include "engine/onnx/compose/operand.h"

/// Data movement on operands. Whatever moves nothing adds no layer.
namespace layerscope::onnx_import {

Operand reshape(const Operand& x, const Shape& shape);
inline Operand flatten(const Operand& x) { return reshape(x, {x.size()}); }
/// Without the axes, which must have size 1.
Operand drop_axes(const Operand& x, const Integers& axes);
/// A list as a tensor of the rank that runs along `axis`, ready to broadcast.
Operand along_axis(const Operand& list, int axis, int rank);

/// Output axis a is input axis `order[a]`.
Operand transpose(const Operand& x, const Integers& order);
Operand swap_axes(const Operand& x, int64_t first, int64_t second);
/// Takes an axis out, and puts it back so that it becomes axis `to`.
Operand move_axis(const Operand& x, int64_t from, int64_t to);

/// For each axis that moves, the indices that it reads; op::Remap::kFill gives the fill.
using Picks = std::vector<std::pair<int, Integers>>;
Operand pick(const std::string& kind, const Operand& x, const Picks& picks, float fill = 0);
Operand slice(const Operand& x, int axis, int64_t first, int64_t count);
/// The elements at these row-major positions, in the given shape.
Operand pick_flat(const std::string& kind, const Operand& x, const Integers& flat_positions, const Shape& shape);

/// Broadcasts `x` against the shape.
Operand expand(const Operand& x, const Shape& shape);
Operand concat(std::vector<Operand> parts, int axis);

/// Counts a negative index from the end, and refuses one outside the size.
int64_t normal_index(int64_t index, int64_t size);
Operand gather(const Operand& x, const Operand& indices, int axis);

/// `yes` where the condition holds and `no` elsewhere, with broadcasting. An infinity or NaN that is not chosen has no
/// effect, as it would have in a sum of products.
Operand select(const Operand& condition, const Operand& yes, const Operand& no);

}  // namespace layerscope::onnx_import
