#include "engine/onnx/compose/quantization.h"

#include <algorithm>
#include <cmath>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/builder.h"
#include "engine/onnx/compose/fold.h"
#include "engine/onnx/compose/movement.h"

namespace layerscope::onnx_import {
namespace {

constexpr int64_t kMostCodes = int64_t{1} << 16;

bool fits_format(int64_t lowest, int64_t highest) {
  return lowest > -kMostCodes && highest < kMostCodes && lowest < highest && highest - lowest < kMostCodes;
}

/// The range of an integer operand: its type's, unless a Clip narrowed it.
std::pair<int64_t, int64_t> code_range(const Operand& codes) {
  const Format& format = codes.given_format;
  if (format.has_codes() && (codes.holds_codes || codes.is_constant())) return {format.lowest, format.highest};
  return {traits_of(codes.type).lowest, traits_of(codes.type).highest};
}

Operand as_codes(Operand real, ElementType type) {
  real.holds_codes = true;
  real.type = type;
  return real;
}

}  // namespace

std::optional<Format> grid_format(const Operand& x, const Grid& grid, int64_t lowest, int64_t highest) {
  const Shape shape = with_rank(broadcast(grid.scale.shape, grid.zero.shape), x.rank());
  if (element_count(broadcast(shape, x.shape)) != x.size()) {
    refuse("scales and zero points of shape ", to_string(shape), " do not fit a tensor of shape ", to_string(x.shape));
  }
  if (!grid.scale.is_constant() || !grid.zero.is_constant() || !fits_format(lowest, highest)) return std::nullopt;
  const auto varies = [](int64_t size) { return size != 1; };
  const auto axis = std::ranges::find_if(shape, varies);
  if (std::ranges::count_if(shape, varies) > 1 || (axis != shape.end() && std::ssize(shape) > x.rank())) {
    return std::nullopt;
  }

  Reals scales = expand(grid.scale, shape).reals();
  const Reals zeros = expand(grid.zero, shape).reals();
  // A dead filter has a scale of 0, and any scale describes its weights.
  if (x.is_constant()) std::ranges::replace(scales, 0.0F, 1.0F);
  const auto is_scale = [&](float scale) { return std::isnormal(scale) && (scale > 0 || x.is_constant()); };
  const auto is_code = [&](float zero) { return zero == std::floor(zero) && zero >= lowest && zero <= highest; };
  if (!std::ranges::all_of(scales, is_scale) || !std::ranges::all_of(zeros, is_code)) return std::nullopt;
  return Format::integer(static_cast<int32_t>(lowest), static_cast<int32_t>(highest), std::move(scales),
                         {zeros.begin(), zeros.end()}, static_cast<int>(axis - shape.begin()));
}

Operand on_grid(Operand x, const std::optional<Format>& format) {
  if (!format) return x;
  if (!x.is_constant()) return convert(x, *format);
  x.given_format = *format;
  return x;
}

Operand quantize(const Operand& x, const Grid& grid, ElementType type) {
  if (!is_integer(type)) refuse("quantising to ", traits_of(type).name, " is not supported");
  const TypeTraits& traits = traits_of(type);
  const std::optional<Format> format = grid_format(x, grid, traits.lowest, traits.highest);
  if (format && !x.is_constant()) return as_codes(convert(x, *format), type);

  const Operand steps = activate(cast(x, ElementType::Float32) / grid.scale, Function::Round);
  Operand codes = clamp(steps + grid.zero, static_cast<float>(traits.lowest), static_cast<float>(traits.highest));
  if (codes.is_constant()) return cast(codes, type);
  codes.type = type;
  return codes;
}

Operand dequantize(const Operand& codes, const Grid& grid) {
  if (!is_integer(codes.type)) refuse("its input holds ", traits_of(codes.type).name, " numbers, not codes");
  const auto [lowest, highest] = code_range(codes);
  const std::optional<Format> format = grid_format(codes, grid, lowest, highest);
  if (codes.holds_codes && format == codes.given_format) return real_value_of(codes, grid.scale.type);
  if (!format && codes.is_constant() && fits_format(lowest, highest) && codes.builder != nullptr) {
    codes.builder->note("Weights with block-wise scales keep their values in fp32.");
  }

  Operand real = cast(codes, ElementType::Float32);
  real.given_format = {};
  if (!grid.zero.is_all(0)) real = real - grid.zero;
  if (!grid.scale.is_all(1)) real = real * grid.scale;
  real.type = grid.scale.type;
  return on_grid(real, format);
}

Operand clip_codes(const Operand& codes, int64_t lowest, int64_t highest) {
  const auto [old_lowest, old_highest] = code_range(codes);
  lowest = std::max(lowest, old_lowest);
  highest = std::min(highest, old_highest);
  const Format& old = codes.given_format;
  const auto is_kept = [&](int32_t zero) { return zero >= lowest && zero <= highest; };
  if (codes.holds_codes && fits_format(lowest, highest) && std::ranges::all_of(old.zeros, is_kept)) {
    const Format narrow =
        Format::integer(static_cast<int32_t>(lowest), static_cast<int32_t>(highest), old.scales, old.zeros, old.axis);
    return as_codes(convert(codes.builder->before_rounding(codes), narrow), codes.type);
  }
  if (!codes.is_constant()) {
    return clamp(codes, static_cast<float>(std::min(lowest, highest)), static_cast<float>(highest));
  }
  const Operand raised = combine(Combination::Max, codes, integer_constant({}, {lowest}, codes.type));
  Operand clipped = combine(Combination::Min, raised, integer_constant({}, {highest}, codes.type));
  if (traits_of(codes.type).bits > 16 || !fits_format(lowest, highest)) return clipped;
  return on_grid(clipped, Format::integer(static_cast<int32_t>(lowest), static_cast<int32_t>(highest), {1}, {0}));
}

}  // namespace layerscope::onnx_import
