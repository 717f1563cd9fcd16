#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "engine/graph/model.h"

namespace layerscope::hub {

inline constexpr const char* kConfigFile = "config.json";
inline constexpr const char* kWeightsFile = "model.safetensors";

/// Gives the path of a model's kConfigFile or kWeightsFile, downloading it if need be.
using FileFinder = std::function<std::filesystem::path(const std::string& file)>;

/// A checkpoint of the timm library, on the bundled description of its architecture. Refuses any other architecture
/// before it asks for the weights.
Model read_timm_model(const std::string& name, const FileFinder& find, const InputBinding& binding);

/// Its preprocessing and labels with an empty graph, whatever the architecture.
Model read_timm_head(const std::string& name, const FileFinder& find);

}  // namespace layerscope::hub
