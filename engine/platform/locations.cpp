#include "engine/platform/locations.h"

namespace layerscope {
namespace {

std::filesystem::path installation_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

}  // namespace

std::filesystem::path resource_directory() { return installation_prefix() / "share" / "layerscope"; }

std::filesystem::path plugin_directory() { return installation_prefix() / "lib" / "layerscope"; }

}  // namespace layerscope
