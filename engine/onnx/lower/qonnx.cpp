#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>

#include "engine/graph/error.h"
#include "engine/onnx/compose/apply.h"
#include "engine/onnx/compose/arithmetic.h"
#include "engine/onnx/compose/quantization.h"
#include "engine/onnx/lower/operators.h"

namespace layerscope::onnx_import {
namespace {

struct CodeRange {
  int64_t lowest = 0;
  int64_t highest = 0;
};

int bit_width_at(const Node& node, size_t index) {
  const float bits = node.single(index, "bit width").reals()[0];
  if (!(bits >= 1 && bits <= 32) || bits != std::floor(bits)) refuse("a width of ", bits, " bits is not supported");
  return static_cast<int>(bits);
}

/// A narrow range lacks the lowest code if it is signed, and the highest if it is not.
CodeRange range_of(const Node& node, int bits, bool narrow_by_default) {
  const int64_t narrow = node.flag("narrow", narrow_by_default) ? 1 : 0;
  const int64_t count = int64_t{1} << bits;
  return node.flag("signed", true) ? CodeRange{narrow - count / 2, count / 2 - 1} : CodeRange{0, count - 1 - narrow};
}

Operand clamp_to(const Operand& x, const CodeRange& range) {
  return clamp(x, static_cast<float>(range.lowest), static_cast<float>(range.highest));
}

std::string rounding_mode(const Node& node, const std::string& fallback) {
  std::string mode = node.text("rounding_mode", fallback);
  std::ranges::transform(mode, mode.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return mode == "HALF_EVEN" ? "ROUND" : mode;
}

Operand round_by(const Operand& x, const std::string& mode) {
  const auto of_magnitude = [&](float offset, Function function) {
    const Operand magnitude = activate(activate(x, Function::Abs) + scalar(offset), function);
    return magnitude * activate(x, Function::Sign);
  };
  if (mode == "ROUND") return activate(x, Function::Round);
  if (mode == "FLOOR") return activate(x, Function::Floor);
  if (mode == "CEIL") return activate(x, Function::Ceil);
  if (mode == "DOWN" || mode == "ROUND_TO_ZERO") return truncate(x);
  if (mode == "UP") return of_magnitude(0, Function::Ceil);
  if (mode == "HALF_UP") return of_magnitude(0.5F, Function::Floor);
  if (mode == "HALF_DOWN") return of_magnitude(-0.5F, Function::Ceil);
  refuse("the rounding mode ", mode, " is not supported");
}

Operand to_steps(const Operand& x, const Grid& grid) {
  return grid.zero.is_all(0) ? x / grid.scale : x / grid.scale + grid.zero;
}

Operand from_codes(const Operand& codes, const Grid& grid) {
  return (grid.zero.is_all(0) ? codes : codes - grid.zero) * grid.scale;
}

/// ±scale by the sign of `x`, where zero counts as positive.
Operand binarize(const Operand& x, const Operand& scale) {
  std::optional<Format> format = grid_format(x, {scale, scalar(0)}, -1, 1);
  if (format) format = Format::sign(format->scales, format->axis);
  if (format && !x.is_constant()) return convert(x, *format);
  const Operand signs = combine(Combination::LessOrEqual, scalar(0), x) * scalar(2) - scalar(1);
  const bool has_dead_channel = format && std::ranges::count(scale.reals(), 0.0F) > 0;
  return on_grid(signs * scale, has_dead_channel ? std::nullopt : format);
}

/// Grids past 16 bits have no format.
Operand snap(const Operand& x, float scale, const CodeRange& range) {
  const float low = static_cast<float>(range.lowest) * scale;
  const float high = static_cast<float>(range.highest) * scale;
  const Operand snapped = activate(x, {Function::Snap, scale, std::max(-low, high)});
  return low == -high ? snapped : clamp(snapped, low, high);
}

Operand lower_integer_quant(const Node& node) {
  const Operand& x = node.input(0);
  const Grid grid{node.input(1), node.input(2)};
  const int bits = bit_width_at(node, 3);
  if (bits == 1 && node.flag("signed", true)) {
    return grid.zero.is_all(0) ? binarize(x, grid.scale) : from_codes(binarize(to_steps(x, grid), scalar(1)), grid);
  }
  const CodeRange range = range_of(node, bits, true);
  const std::string mode = rounding_mode(node, "ROUND");
  const std::optional<Format> format = grid_format(x, grid, range.lowest, range.highest);
  if (!x.is_constant() && mode == "ROUND") {
    // QONNX adds the zero point before it rounds, so an odd one sends ties the other way than a Convert layer does.
    const auto is_even = [](int32_t zero) { return zero % 2 == 0; };
    if (format && std::ranges::all_of(format->zeros, is_even)) return convert(x, *format);
    const bool has_one_scale = grid.scale.is_constant() && grid.scale.size() == 1 && grid.scale.reals()[0] > 0;
    if (bits > 16 && has_one_scale && grid.zero.is_all(0)) return snap(x, grid.scale.reals()[0], range);
  }
  return on_grid(from_codes(round_by(clamp_to(to_steps(x, grid), range), mode), grid), format);
}

/// Version 1 drops low bits and keeps the scale. Version 2 has an output scale, and clamps.
Operand lower_trunc(const Node& node) {
  const Grid grid{node.input(1), node.input(2)};
  const std::string mode = rounding_mode(node, "FLOOR");
  const Operand codes = activate(to_steps(node.input(0), grid), Function::Round);
  if (!node.has(5)) {
    return from_codes(round_by(scaled(codes, std::ldexp(1.0F, bit_width_at(node, 4) - bit_width_at(node, 3))), mode),
                      grid);
  }
  const Operand octaves = activate(node.input(4) / grid.scale, Function::Log) / scalar(std::numbers::ln2_v<float>);
  const Operand divisor = combine(Combination::Power, scalar(2), activate(octaves, Function::Round));
  const Grid output{node.input(4), grid.zero / divisor};
  const CodeRange range = range_of(node, bit_width_at(node, 5), false);
  const Operand result = from_codes(round_by(clamp_to(codes / divisor, range), mode), output);
  return on_grid(result, grid_format(result, output, range.lowest, range.highest));
}

}  // namespace

Operators qonnx_operators() {
  return {
      {"qonnx.BipolarQuant", [](const Node& node) { return binarize(node.input(0), node.input(1)); }},
      {"qonnx.IntQuant", lower_integer_quant},
      {"qonnx.Quant", lower_integer_quant},
      {"qonnx.Trunc", lower_trunc},
  };
}

}  // namespace layerscope::onnx_import
