#include "engine/onnx/compose/apply.h"

#include <algorithm>

#include "engine/graph/error.h"
#include "engine/graph/shape_rules.h"
#include "engine/onnx/compose/builder.h"
#include "engine/onnx/compose/fold.h"
#include "engine/onnx/compose/moved_format.h"

namespace layerscope::onnx_import {
namespace {

/// Lowering brings in fp32 constants of its own, so any other floating-point type is the file's.
ElementType common_type(const std::vector<Operand>& operands) {
  ElementType type = operands[0].type;
  for (const Operand& operand : operands) {
    if (!is_integer(operand.type) && (is_integer(type) || type == ElementType::Float32)) type = operand.type;
  }
  return type;
}

/// Where a layer can turn integers into fractions, its result is a float, which the lowering then casts.
ElementType result_type(const Operation& operation, const std::vector<Operand>& operands, bool folded) {
  const ElementType same = common_type(operands);
  const ElementType fractional = is_integer(same) && !folded ? ElementType::Float32 : same;
  const auto of_elementwise = [&](const op::Elementwise& elementwise) {
    using Kind = op::Elementwise::Kind;
    if (elementwise.kind >= Kind::And) return ElementType::Bool;
    return elementwise.kind == Kind::Divide || elementwise.kind == Kind::Power ? fractional : same;
  };
  const auto of_reduce = [&](const op::Reduce& reduce) {
    if (reduce.kind >= op::Reduce::Kind::ArgMax) return ElementType::Int64;
    return reduce.kind == op::Reduce::Kind::Mean ? fractional : same;
  };
  return std::visit(Overloaded{of_elementwise, of_reduce,
                               [&](const op::Activate&) { return is_integer(same) ? ElementType::Float32 : same; },
                               [&](const auto&) { return same; }},
                    operation);
}

/// Layers compute on real numbers, which do not wrap around.
void refuse_wrapping(const Operation& operation, ElementType type) {
  const auto* elementwise = std::get_if<op::Elementwise>(&operation);
  if (elementwise == nullptr || elementwise->kind > op::Elementwise::Kind::Multiply || !is_integer(type)) return;
  const TypeTraits& traits = traits_of(type);
  if (traits.bits < 32 || (traits.lowest == 0 && elementwise->kind == op::Elementwise::Kind::Subtract)) {
    refuse("arithmetic on computed ", traits.name, " tensors can wrap around, which is not supported");
  }
}

/// Moving or selecting codes is the same as doing so to their real values. Anything else needs the codes themselves.
bool pass_codes_through(Operation& operation, std::vector<Operand>& operands) {
  const Format format = operands[0].given_format;
  const auto holds_same_codes = [&](const Operand& x) { return x.holds_codes && x.given_format == format; };
  auto* remap = std::get_if<op::Remap>(&operation);
  if (only_selects(operation) && !format.per_channel() && std::ranges::all_of(operands, holds_same_codes) &&
      (remap == nullptr || (remap->fill >= format.lowest && remap->fill <= format.highest))) {
    if (remap != nullptr) remap->fill = fills(*remap) ? format.real_of(static_cast<int32_t>(remap->fill), 0) : 0;
    return true;
  }
  for (Operand& operand : operands) operand = with_codes_computed(operand);
  return false;
}

std::optional<Operand> folded_result(const Operation& operation, const std::vector<Operand>& operands,
                                     const Shape& shape) {
  const ElementType type = result_type(operation, operands, true);
  if (element_count(shape) == 0) return cast_constant(real_constant(shape, {}), type);
  if (!std::ranges::all_of(operands, &Operand::is_constant)) return std::nullopt;
  if (std::holds_alternative<op::Reshape>(operation)) return Operand{shape, type, operands[0].numbers};

  std::optional<Numbers> numbers = fold(operation, operands, shape);
  if (!numbers) return std::nullopt;
  const Operand result{shape, type, std::make_shared<const Numbers>(std::move(*numbers))};
  return is_integer(type) ? cast_constant(result, type) : result;
}

Builder* builder_of(const std::vector<Operand>& operands) {
  const auto found = std::ranges::find_if(operands, [](const Operand& x) { return x.builder != nullptr; });
  return found == operands.end() ? nullptr : found->builder;
}

}  // namespace

std::vector<Operand> apply_all(const std::string& kind, Operation operation, std::vector<Operand> operands) {
  std::vector<Shape> operand_shapes(operands.size());
  std::ranges::transform(operands, operand_shapes.begin(), &Operand::shape);
  const std::vector<Shape> shapes = output_shapes(operation, operand_shapes);
  const bool holds_codes = pass_codes_through(operation, operands);
  const Format format = moved_format(operation, operands);
  Builder* builder = builder_of(operands);

  if (std::optional<Operand> constant = folded_result(operation, operands, shapes[0])) {
    constant->given_format = format;
    constant->builder = builder;
    return {*constant};
  }
  if (builder == nullptr) refuse("a ", kind, " of constants is not supported here");
  const ElementType type = result_type(operation, operands, false);
  refuse_wrapping(operation, type);
  std::vector<Operand> results = builder->add_layer(kind, std::move(operation), operands, shapes, format);
  for (Operand& result : results) {
    result.type = type;
    result.holds_codes = holds_codes;
  }
  return results;
}

Operand apply_one(const std::string& kind, Operation operation, std::vector<Operand> operands) {
  return apply_all(kind, std::move(operation), std::move(operands))[0];
}

Operand convert(const Operand& x, const Format& format) {
  Operand source = with_codes_computed(x);
  if (source.given_format == format) return source;
  Operand result = x.builder->add_layer("convert", op::Convert{}, {source}, {x.shape}, format)[0];
  result.type = x.type;
  return result;
}

Operand real_value_of(Operand x, ElementType type) {
  x.holds_codes = false;
  x.type = type;
  return x;
}

Operand with_codes_computed(const Operand& x) {
  if (!x.holds_codes) return x;
  const Format& format = x.given_format;
  op::ScaleShift to_codes{format.axis, format.scales, {format.zeros.begin(), format.zeros.end()}};
  for (float& scale : to_codes.scale) scale = 1 / scale;
  to_codes.activation.kind = Activation::Kind::Round;
  Operand codes = apply_one("codes", std::move(to_codes), {real_value_of(x)});
  codes.type = x.type;
  return codes;
}

}  // namespace layerscope::onnx_import
