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

/// Refuses a file that is one of `used`, whether or not it exists yet. Empty paths are passed over.
inline void refuse_to_replace(const std::filesystem::path& path, std::initializer_list<std::filesystem::path> used) {
  namespace fs = std::filesystem;
  std::error_code missing;
  const auto resolved = [&](const fs::path& file) {
    return fs::weakly_canonical(fs::absolute(file, missing), missing);
  };
  for (const fs::path& other : used) {
    if (path.empty() || other.empty()) continue;
    if ((resolved(other) == resolved(path) && !missing) || fs::equivalent(other, path, missing)) {
      refuse("Writing ", path.string(), " would replace ", other.string(),
             ", which this call uses. Choose another name");
    }
  }
}

}  // namespace layerscope
