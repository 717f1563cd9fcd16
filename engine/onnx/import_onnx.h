#pragma once

#include <filesystem>

#include "engine/graph/model.h"

namespace layerscope {

/// Reads an ONNX or QONNX file and lowers it, node by node and unfused, to the core operations.
/// Refuses a damaged file with its cause, and lists every unsupported node in one message.
Model import_onnx(const std::filesystem::path& path, const InputBinding& binding = {});

}  // namespace layerscope
