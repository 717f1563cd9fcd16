#include "engine/platform/locations.h"

#include <cstdlib>

#include "engine/platform/system.h"

namespace layerscope {
namespace {

std::filesystem::path installation_prefix() { return program_path().parent_path().parent_path(); }

/// Below the first variable that holds an absolute path, so that the working directory never counts.
std::filesystem::path below_variable(std::initializer_list<std::pair<const char*, const char*>> places) {
  for (const auto& [variable, below] : places) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && std::filesystem::path(folder).is_absolute()) return std::filesystem::path(folder) / below;
  }
  return {};
}

}  // namespace

std::filesystem::path resource_directory() { return installation_prefix() / "share" / "layerscope"; }

std::filesystem::path plugin_directory() { return installation_prefix() / "lib" / "layerscope"; }

std::filesystem::path cache_directory() {
  return below_variable(
      {{"XDG_CACHE_HOME", "layerscope"}, {"LOCALAPPDATA", "layerscope/cache"}, {"HOME", ".cache/layerscope"}});
}

std::filesystem::path user_plugin_directory() {
  return below_variable({{"XDG_DATA_HOME", "layerscope/plugins"},
                         {"LOCALAPPDATA", "layerscope/plugins"},
                         {"HOME", ".local/share/layerscope/plugins"}});
}

}  // namespace layerscope
