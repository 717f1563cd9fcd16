#include "engine/onnx/compose/fold.h"

#include <layerscope/activations.h>
#include <layerscope/arithmetic.h>

#include <algorithm>
#include <cmath>

#include "engine/onnx/compose/work_limit.h"

namespace layerscope::onnx_import {
namespace {

/// A multiplication and addition in a matrix product costs far less than making a number does.
constexpr int64_t kProductsPerNumber = 64;

int64_t integer_power(uint64_t base, int64_t exponent) {
  if (exponent < 0) refuse("an integer has a negative exponent");
  uint64_t result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) result *= exponent % 2 == 1 ? base : 1;
  return static_cast<int64_t>(result);
}

int64_t combine_numbers(Combination kind, int64_t a, int64_t b) {
  const auto wrapping = static_cast<uint64_t>(a);
  switch (kind) {
    case Combination::Add:
      return static_cast<int64_t>(wrapping + b);
    case Combination::Subtract:
      return static_cast<int64_t>(wrapping - b);
    case Combination::Multiply:
      return static_cast<int64_t>(wrapping * b);
    case Combination::Divide:
      if (b == 0) refuse("an integer is divided by zero");
      return b == -1 ? static_cast<int64_t>(-wrapping) : a / b;
    case Combination::Min:
      return std::min(a, b);
    case Combination::Max:
      return std::max(a, b);
    case Combination::Power:
      return integer_power(wrapping, b);
    case Combination::PRelu:
      return a < 0 ? static_cast<int64_t>(wrapping * b) : a;
    case Combination::And:
      return a > 0 && b > 0;
    case Combination::Or:
      return a > 0 || b > 0;
    case Combination::Xor:
      return (a > 0) != (b > 0);
    case Combination::Equal:
      return a == b;
    case Combination::Less:
      return a < b;
    default:
      return a <= b;
  }
}

float combine_numbers(Combination kind, float a, float b) {
  // Sizes are computed with powers, so these must be exact where the result is a whole number.
  if (kind == Combination::Power) return std::pow(a, b);
  return kit::with_combiner(static_cast<ls_elementwise_kind>(kind), [&](auto combiner) { return combiner(a, b); });
}

template <typename T>
std::vector<T> remapped(const std::vector<T>& input, const Shape& shape, const op::Remap& remap, int64_t count) {
  if (count == 0 || shape.empty()) return count == 0 ? std::vector<T>() : input;
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];

  const auto fill = static_cast<T>(remap.fill);
  const op::Remap::Axis& innermost = remap.axes.back();
  std::vector<T> result;
  result.reserve(count);
  for (int64_t row = 0; std::ssize(result) < count; ++row) {
    int64_t start = 0;
    bool filled = false;
    int64_t rest = row;
    for (auto axis = remap.axes.rbegin() + 1; axis != remap.axes.rend(); ++axis) {
      const int32_t index = axis->indices[rest % std::ssize(axis->indices)];
      rest /= std::ssize(axis->indices);
      filled = filled || index == op::Remap::kFill;
      start += index * strides[axis->source];
    }
    for (const int32_t index : innermost.indices) {
      result.push_back(filled || index == op::Remap::kFill ? fill : input[start + index * strides[innermost.source]]);
    }
  }
  return result;
}

/// Evaluates in the number type T.
template <typename T>
class Folder {
 public:
  using Values = std::vector<T>;

  Folder(const std::vector<Operand>& constants, const Shape& shape)
      : constants_(constants), shape_(shape), count_(reserve_constant(shape)) {}

  std::optional<Numbers> operator()(const op::Remap& remap) const {
    const auto move = [&](const auto& all) -> Numbers { return remapped(all, constants_[0].shape, remap, count_); };
    return std::visit(move, *constants_[0].numbers);
  }

  std::optional<Numbers> operator()(const op::Concat& concat) const {
    const int64_t rows = constants_[0].size_of_axes(0, concat.axis);
    Values result(count_);
    int64_t column = 0;
    for (size_t index = 0; index < constants_.size(); ++index) {
      const Values part = values(index);
      const int64_t width = std::ssize(part) / rows;
      for (int64_t row = 0; row < rows; ++row) {
        std::copy_n(part.begin() + row * width, width, result.begin() + row * (count_ / rows) + column);
      }
      column += width;
    }
    return result;
  }

  std::optional<Numbers> operator()(const op::Elementwise& elementwise) const {
    Values result = expanded(0, shape_);
    const bool is_single = constants_[1].size() == 1;
    const Values right = is_single ? values(1) : expanded(1, shape_);
    for (int64_t index = 0; index < count_; ++index) {
      result[index] = combine_numbers(elementwise.kind, result[index], right[is_single ? 0 : index]);
    }
    return result;
  }

  std::optional<Numbers> operator()(const op::Activate& activate) const {
    const Activation& function = activate.activation;
    Reals result = constants_[0].reals();
    kit::with_activation({static_cast<ls_activation_kind>(function.kind), function.alpha, function.beta},
                         [&](auto activator) { std::ranges::transform(result, result.begin(), activator); });
    return result;
  }

  std::optional<Numbers> operator()(const op::Reduce& reduce) const {
    const Operand& x = constants_[0];
    const int64_t length = x.size_of_axes(reduce.first_axis, reduce.last_axis + 1);
    const int64_t inner = x.size_of_axes(reduce.last_axis + 1, x.rank());
    if (length == 0) refuse("it reduces an empty tensor");
    const Values input = values(0);
    Values result(count_);
    Values run(length);
    for (int64_t index = 0; index < count_; ++index) {
      for (int64_t step = 0; step < length; ++step) {
        run[step] = input[(index / inner * length + step) * inner + index % inner];
      }
      result[index] = reduced(reduce.kind, run);
    }
    return result;
  }

  std::optional<Numbers> operator()(const op::MatMul& /*product*/) const {
    const int64_t depth = constants_[0].shape.back();
    const int64_t columns = shape_.back();
    const int64_t rows = shape_[shape_.size() - 2];
    WorkLimit::spend(count_ * depth / kProductsPerNumber);
    const Values left = expanded(0, matrices(rows, depth));
    const Values right = expanded(1, matrices(depth, columns));
    Values result(count_);
    for (int64_t row = 0; row < count_ / columns; ++row) {
      for (int64_t step = 0; step < depth; ++step) {
        const T factor = left[row * depth + step];
        const T* source = &right[(row / rows * depth + step) * columns];
        for (int64_t column = 0; column < columns; ++column) result[row * columns + column] += factor * source[column];
      }
    }
    return result;
  }

  template <typename Other>
  std::optional<Numbers> operator()(const Other& /*operation*/) const {
    return std::nullopt;
  }

 private:
  Values values(size_t index) const {
    WorkLimit::spend(constants_[index].size());
    return std::visit([](const auto& all) { return Values(all.begin(), all.end()); }, *constants_[index].numbers);
  }

  Values expanded(size_t index, const Shape& to) const {
    const Shape from = with_rank(constants_[index].shape, to.size());
    if (from == to) return values(index);
    return remapped(values(index), from, broadcasting_remap(from, to), reserve_constant(to));
  }

  Shape matrices(int64_t rows, int64_t columns) const {
    Shape result(shape_.begin(), shape_.end() - 2);
    result.insert(result.end(), {rows, columns});
    return result;
  }

  static T reduced(op::Reduce::Kind kind, const Values& run) {
    using Kind = op::Reduce::Kind;
    if (kind == Kind::Max) return std::ranges::max(run);
    if (kind == Kind::Min) return std::ranges::min(run);
    if (kind == Kind::ArgMax) return static_cast<T>(std::ranges::max_element(run) - run.begin());
    if (kind == Kind::ArgMin) return static_cast<T>(std::ranges::min_element(run) - run.begin());
    const Combination combination = kind == Kind::Product ? Combination::Multiply : Combination::Add;
    T total = run[0];
    for (size_t index = 1; index < run.size(); ++index) total = combine_numbers(combination, total, run[index]);
    return kind == Kind::Mean ? total / static_cast<T>(run.size()) : total;
  }

  const std::vector<Operand>& constants_;
  const Shape& shape_;
  int64_t count_;
};

}  // namespace

std::optional<Numbers> fold(const Operation& operation, const std::vector<Operand>& constants, const Shape& shape) {
  if (std::ranges::all_of(constants, is_integer, &Operand::type)) {
    return std::visit(Folder<int64_t>(constants, shape), operation);
  }
  return std::visit(Folder<float>(constants, shape), operation);
}

op::Remap broadcasting_remap(const Shape& from, const Shape& to) {
  reserve_indices(to);
  op::Remap remap = op::Remap::identity(from);
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (from[axis] != to[axis]) remap.axes[axis].indices.assign(to[axis], 0);
  }
  return remap;
}

void reserve_indices(const Shape& shape) {
  check_rank(shape.size());
  for (const int64_t size : shape) WorkLimit::spend(std::clamp<int64_t>(size, 0, kMaxElements));
}

Shape with_rank(Shape shape, size_t rank) {
  if (shape.size() < rank) shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

}  // namespace layerscope::onnx_import
