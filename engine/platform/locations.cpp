#include "engine/platform/locations.h"

#include <cstdlib>

#include "engine/platform/system.h"

namespace layerscope {
namespace {

std::filesystem::path installation_prefix() { return program_path().parent_path().parent_path(); }

}  // namespace

std::filesystem::path resource_directory() { return installation_prefix() / "share" / "layerscope"; }

std::filesystem::path plugin_directory() { return installation_prefix() / "lib" / "layerscope"; }

std::filesystem::path cache_directory() {
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", "layerscope"),
                                        {"LOCALAPPDATA", "layerscope/cache"},
                                        {"HOME", ".cache/layerscope"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && std::filesystem::path(folder).is_absolute()) return std::filesystem::path(folder) / below;
  }
  return {};
}

}  // namespace layerscope
