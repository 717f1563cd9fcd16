#pragma once

#include <filesystem>

namespace layerscope {

/// Bundled networks, labels and samples, found relative to the running program.
std::filesystem::path resource_directory();
std::filesystem::path plugin_directory();

}  // namespace layerscope
