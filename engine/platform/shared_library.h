#pragma once

#include <filesystem>

namespace layerscope {

/// Loads a library for the rest of the process and looks up one symbol. Refuses with the loader's reason.
void* load_symbol(const std::filesystem::path& library, const char* name);

}  // namespace layerscope
