#pragma once

#include <cstdint>
#include <string>

namespace onnx {
class ModelProto;
}

namespace layerscope::onnx_import {

inline constexpr int64_t kMaxNodes = 200'000;

/// Refuses bytes that are no model, and a graph past the limits before it takes any memory.
onnx::ModelProto parse_model(const std::string& bytes);

}  // namespace layerscope::onnx_import
