#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace layerscope::onnx_import {

/// Bytes of a data file that a model names. The file must lie in the model's folder or below it, also once links are
/// followed; for a model in a hub cache's snapshot, it may be a blob of the same repository.
std::string read_external_data(const std::filesystem::path& model, const std::string& location, uint64_t offset,
                               uint64_t length);

}  // namespace layerscope::onnx_import
