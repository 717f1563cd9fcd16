#include "engine/onnx/compose/operand.h"

#include <layerscope/tensor_layout.h>

#include <algorithm>

#include "engine/onnx/compose/work_limit.h"

namespace layerscope::onnx_import {
namespace {

constexpr int64_t kMaxConstantElements = int64_t{1} << 28;

int64_t truncate_saturated(float number) {
  if (number >= 0x1p63F) return INT64_MAX;
  return number > -0x1p63F ? static_cast<int64_t>(number) : INT64_MIN;
}

float round_to_half(float number, ElementType type) {
  return type == ElementType::Float16 ? kit::f16_to_float(kit::float_to_f16(number))
                                      : kit::bf16_to_float(kit::float_to_bf16(number));
}

}  // namespace

int64_t Operand::size_of_axes(int first, int end) const {
  return element_count(std::span(shape).subspan(first, end - first));
}

int Operand::axis(int64_t index) const { return normal_axis(index, rank()); }

Reals Operand::reals() const {
  WorkLimit::spend(size());
  return std::visit([](const auto& values) { return Reals(values.begin(), values.end()); }, *numbers);
}

Integers Operand::integers() const {
  WorkLimit::spend(size());
  if (const auto* exact = std::get_if<Integers>(numbers.get())) return *exact;
  Integers result(size());
  std::ranges::transform(std::get<Reals>(*numbers), result.begin(), truncate_saturated);
  return result;
}

bool Operand::is_all(float number) const {
  const auto all_equal = [&](const auto& values) {
    return std::ranges::all_of(values, [&](auto each) { return static_cast<float>(each) == number; });
  };
  return is_constant() && std::visit(all_equal, *numbers);
}

Operand real_constant(Shape shape, Reals values) {
  return {std::move(shape), ElementType::Float32, std::make_shared<const Numbers>(std::move(values))};
}

Operand integer_constant(Shape shape, Integers values, ElementType type) {
  const TypeTraits& traits = traits_of(type);
  for (int64_t& value : values) value = wrap(value, traits);
  return {std::move(shape), type, std::make_shared<const Numbers>(std::move(values))};
}

Operand integer_list(Integers values) {
  Shape shape{std::ssize(values)};
  return integer_constant(std::move(shape), std::move(values));
}

Operand positions(const Shape& shape) { return integer_constant(shape, sequence(checked_constant_size(shape))); }

Operand cast_constant(const Operand& constant, ElementType type) {
  if (type == ElementType::Bool) {
    const Reals values = constant.reals();
    Integers truths(values.size());
    std::ranges::transform(values, truths.begin(), [](float value) { return value != 0; });
    return integer_constant(constant.shape, std::move(truths), type);
  }
  if (is_integer(type)) return integer_constant(constant.shape, constant.integers(), type);

  Reals values = constant.reals();
  const bool is_half = traits_of(type).bits == 16;
  if (is_half) std::ranges::transform(values, values.begin(), [&](float value) { return round_to_half(value, type); });
  Operand result = real_constant(constant.shape, std::move(values));
  result.type = type;
  result.given_format = is_half ? format_of_type(type) : constant.given_format;
  return result;
}

Format format_of_type(ElementType type) {
  if (type == ElementType::Float16) return Format::float16();
  return type == ElementType::BFloat16 ? Format::bfloat16() : Format{};
}

int normal_axis(int64_t index, int64_t rank) {
  if (index < -rank || index >= rank) refuse("a tensor of rank ", rank, " has no axis ", index);
  return static_cast<int>(index < 0 ? index + rank : index);
}

Integers sequence(int64_t count, int64_t first, int64_t step) {
  Integers result(reserve_constant({count}));
  for (int64_t index = 0; index < count; ++index) result[index] = first + index * step;
  return result;
}

void check_rank(size_t rank) {
  if (rank > kMaxRank) refuse("a tensor of ", rank, " axes is past the limit of ", kMaxRank);
}

int64_t reserve_constant(const Shape& shape) {
  const int64_t count = checked_constant_size(shape);
  WorkLimit::spend(count);
  return count;
}

int64_t checked_constant_size(const Shape& shape) {
  check_rank(shape.size());
  const int64_t count = element_count(shape);
  if (count > kMaxConstantElements) {
    refuse("a constant of shape ", to_string(shape), " is past the limit of ", kMaxConstantElements, " elements");
  }
  return count;
}

}  // namespace layerscope::onnx_import
