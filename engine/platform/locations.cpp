#include "engine/platform/locations.h"

#include "engine/platform/system.h"

namespace layerscope {
namespace {

std::filesystem::path installation_prefix() { return program_path().parent_path().parent_path(); }

}  // namespace

std::filesystem::path resource_directory() { return installation_prefix() / "share" / "layerscope"; }

std::filesystem::path plugin_directory() { return installation_prefix() / "lib" / "layerscope"; }

}  // namespace layerscope
