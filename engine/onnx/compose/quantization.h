#pragma once

#include <optional>

#include "engine/onnx/compose/operand.h"

namespace layerscope::onnx_import {

/// real = (code − zero) × scale. Both broadcast against the tensor that they apply to.
struct Grid {
  Operand scale;
  Operand zero;
};

/// The engine's format for these codes of `x`. There is none for computed or block-wise scales, for fractional zero
/// points and for more than 16 bits.
std::optional<Format> grid_format(const Operand& x, const Grid& grid, int64_t lowest, int64_t highest);

/// Marks `x`, which already lies on the format's grid, as having it.
Operand on_grid(Operand x, const std::optional<Format>& format);

/// ONNX's QuantizeLinear and DequantizeLinear. One after the other, with the same grid, they cost one Convert layer.
Operand quantize(const Operand& x, const Grid& grid, ElementType type);
Operand dequantize(const Operand& codes, const Grid& grid);

/// Clips integers. Clipped codes have a narrower format, which is how files state widths that ONNX has no type for.
Operand clip_codes(const Operand& codes, int64_t lowest, int64_t highest);

}  // namespace layerscope::onnx_import
