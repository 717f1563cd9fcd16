#pragma once

#include <filesystem>

#include "engine/onnx/compose/operand.h"

namespace onnx {
class TensorProto;
}

namespace layerscope::onnx_import {

/// A stored tensor as a constant. `model` is the path of the file that holds it, for external data.
Operand read_tensor(const onnx::TensorProto& tensor, const std::filesystem::path& model);

}  // namespace layerscope::onnx_import
