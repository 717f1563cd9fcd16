#pragma once

#include "engine/onnx/compose/operand.h"

/// Arithmetic on operands, with broadcasting.
namespace layerscope::onnx_import {

Operand combine(Combination kind, const Operand& a, const Operand& b);
inline Operand operator+(const Operand& a, const Operand& b) { return combine(Combination::Add, a, b); }
inline Operand operator-(const Operand& a, const Operand& b) { return combine(Combination::Subtract, a, b); }
inline Operand operator*(const Operand& a, const Operand& b) { return combine(Combination::Multiply, a, b); }
inline Operand operator/(const Operand& a, const Operand& b) { return combine(Combination::Divide, a, b); }
/// Adds no layer for a factor of 1.
Operand scaled(const Operand& x, float factor);

Operand activate(const Operand& x, const Activation& activation);
inline Operand activate(const Operand& x, Function function) { return activate(x, Activation{function}); }
inline Operand clamp(const Operand& x, float low, float high) { return activate(x, {Function::Clamp, low, high}); }
Operand truncate(const Operand& x);

/// As ONNX casts: towards zero to integers, and to the nearest for 16-bit floats.
Operand cast(const Operand& x, ElementType type);

/// Each of the axes is left with size 1.
Operand reduce(const Operand& x, Reduction kind, Integers axes);
/// The axes after batch and channel.
Integers spatial_axes(const Operand& x);

/// NumPy's matmul. A constant matrix on the right makes a Dense layer.
Operand matmul(const Operand& a, const Operand& b);

/// A constant whose first axis is the output channel, with its format if that has no scales along another axis.
op::Weights as_weights(const Operand& constant);

}  // namespace layerscope::onnx_import
