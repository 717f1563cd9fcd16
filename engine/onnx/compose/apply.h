#pragma once

#include <string>

#include "engine/onnx/compose/operand.h"

namespace layerscope::onnx_import {

/// The one way in which lowering computes: folds the operation if its operands are constants, and otherwise adds a
/// layer of the kind. The results' types and formats follow from the operands'.
std::vector<Operand> apply_all(const std::string& kind, Operation operation, std::vector<Operand> operands);

/// The first of its results.
Operand apply_one(const std::string& kind, Operation operation, std::vector<Operand> operands);

/// Rounds a computed operand to the format, unless it lies on it already.
Operand convert(const Operand& x, const Format& format);

/// The real value whose codes `x` holds.
Operand real_value_of(Operand x, ElementType type = ElementType::Float32);

/// `x` itself, but with any codes that it holds really computed.
Operand with_codes_computed(const Operand& x);

}  // namespace layerscope::onnx_import
