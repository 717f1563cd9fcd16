#pragma once

#include <optional>

#include "engine/onnx/compose/operand.h"

namespace layerscope::onnx_import {

/// Evaluates an operation on constants, in exact int64 where all are integers and the operation allows it.
/// `shape` is the result's. Gives nothing for operations that are left to run as layers, like convolution.
std::optional<Numbers> fold(const Operation& operation, const std::vector<Operand>& constants, const Shape& shape);

/// The movement that broadcasts `from`, which must have the same rank, to `to`.
op::Remap broadcasting_remap(const Shape& from, const Shape& to);

/// Counts the index tables of a Remap of this shape against the WorkLimit, before they are made.
void reserve_indices(const Shape& shape);

/// The shape with ones in front, up to the rank.
Shape with_rank(Shape shape, size_t rank);

}  // namespace layerscope::onnx_import
