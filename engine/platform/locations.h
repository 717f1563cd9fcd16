#pragma once

#include <filesystem>

namespace layerscope {

/// Bundled networks, labels and samples, found relative to the running program.
std::filesystem::path resource_directory();
std::filesystem::path plugin_directory();
/// Where users keep plugins of their own. Empty if they have no home.
std::filesystem::path user_plugin_directory();

/// The user's folder for what can be made again, such as compiled programs. It need not exist; empty if there is none.
std::filesystem::path cache_directory();

}  // namespace layerscope
