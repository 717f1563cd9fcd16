#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// Small valid files of each format that users bring.
namespace layerscope::testing::seeds {

using Files = std::vector<std::string>;

Files onnx(const std::filesystem::path& scratch);
Files npy(const std::filesystem::path& scratch);
Files safetensors(const std::filesystem::path& scratch);
Files descriptions(const std::filesystem::path& scratch);
Files labels(const std::filesystem::path& scratch);
/// For the bundled `digits`.
Files recipes(const std::filesystem::path& scratch);
Files targets(const std::filesystem::path& scratch);
Files scalesim_configurations(const std::filesystem::path& scratch);
Files topologies(const std::filesystem::path& scratch);
Files reports(const std::filesystem::path& scratch);

}  // namespace layerscope::testing::seeds
