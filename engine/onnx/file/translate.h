#pragma once

#include <filesystem>

#include "engine/onnx/file/bind_inputs.h"

namespace onnx {
class ModelProto;
}

namespace layerscope::onnx_import {

/// Lowers every node that the outputs need, giving a model's graph and notes. Refuses all unsupported nodes together.
/// It empties each initializer after its last use, so that no weight is in memory twice for long.
Model translate(onnx::ModelProto& file, const std::filesystem::path& path, const std::vector<BoundInput>& inputs);

}  // namespace layerscope::onnx_import
