#pragma once

#include <filesystem>

#include "engine/graph/error.h"

namespace layerscope {

/// Refuses a file whose folder is missing. Call it before the work whose result goes there.
inline void require_folder_of(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (path.has_parent_path() && !std::filesystem::is_directory(path.parent_path(), unreadable)) {
    refuse("Cannot write ", path.string(), ": there is no folder ", path.parent_path().string());
  }
}

}  // namespace layerscope
