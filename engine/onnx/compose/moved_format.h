#pragma once

#include "engine/onnx/compose/operand.h"

namespace layerscope::onnx_import {

/// Whether every result is an element of an operand, or a Remap's fill.
bool only_selects(const Operation& operation);

bool fills(const op::Remap& remap);

/// The grid that the result of an operation lies on because its operands do; fp32 if there is none. A constant's scales
/// follow their axis through transposes and reshapes.
Format moved_format(const Operation& operation, const std::vector<Operand>& operands);

}  // namespace layerscope::onnx_import
