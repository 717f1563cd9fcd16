#pragma once

#include <filesystem>

namespace layerscope {

/// Of a plugin's file. CMake gives modules the same one on macOS as on Linux.
#ifdef _WIN32
inline constexpr const char* kLibraryExtension = ".dll";
#else
inline constexpr const char* kLibraryExtension = ".so";
#endif

/// Loads a library for the rest of the process and looks up one symbol. Refuses with the loader's reason.
void* load_symbol(const std::filesystem::path& library, const char* name);

}  // namespace layerscope
