#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/onnx/compose/element_type.h"

namespace layerscope::onnx_import {

class Builder;

using Combination = op::Elementwise::Kind;
using Function = Activation::Kind;
using Reduction = op::Reduce::Kind;

using Reals = std::vector<float>;
using Integers = std::vector<int64_t>;
/// Integers for integer types, so that shape arithmetic is exact.
using Numbers = std::variant<Reals, Integers>;

/// A tensor of the file: a constant, which may be empty, or a value of the graph being built. Cheap to copy.
struct Operand {
  Shape shape;
  ElementType type = ElementType::Float32;
  std::shared_ptr<const Numbers> numbers;  ///< of a constant
  ValueId value = -1;                      ///< of anything else
  Format given_format;                     ///< the grid that it is known to lie on
  /// The file's tensor is the codes of `value` in `given_format`. They are only computed if something needs them.
  bool holds_codes = false;
  Builder* builder = nullptr;

  bool is_constant() const { return numbers != nullptr; }
  int rank() const { return static_cast<int>(shape.size()); }
  int64_t size() const { return element_count(shape); }
  /// The product of the sizes of axes first…end − 1.
  int64_t size_of_axes(int first, int end) const;
  /// Counts a negative axis from the end, and refuses one that is not there.
  int axis(int64_t index) const;

  /// Of a constant. Reals become integers by truncation.
  Reals reals() const;
  Integers integers() const;
  bool is_all(float number) const;
};

Operand real_constant(Shape shape, Reals values);
Operand integer_constant(Shape shape, Integers values, ElementType type = ElementType::Int64);
inline Operand scalar(float number) { return real_constant({}, {number}); }
/// A one-dimensional int64 constant.
Operand integer_list(Integers values);
/// The constant 0, 1, 2… in row-major order.
Operand positions(const Shape& shape);

/// The constant in another type, rounded or wrapped as that type requires.
Operand cast_constant(const Operand& constant, ElementType type);

/// The engine's format for a floating-point type; fp32 for every other.
Format format_of_type(ElementType type);

/// Counts a negative axis from the end, and refuses one outside the rank.
int normal_axis(int64_t index, int64_t rank);

/// `count` numbers from `first` on.
Integers sequence(int64_t count, int64_t first = 0, int64_t step = 1);

void check_rank(size_t rank);

/// The element count of a constant. Refuses one past the limit.
int64_t checked_constant_size(const Shape& shape);

/// The same for a constant that is about to be computed, which counts against the WorkLimit.
int64_t reserve_constant(const Shape& shape);

}  // namespace layerscope::onnx_import
