#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/vision/source.h"

namespace layerscope {

bool is_url(const std::string& location);

/// The last part of a path, whether or not it ends in a slash.
std::string short_name(const std::filesystem::path& path);

/// What a user's text names. Refuses a path that is not there.
SourceKind kind_of_location(const std::string& location);

/// As list_images(), but refuses a folder without any.
std::vector<std::filesystem::path> require_images(const std::filesystem::path& folder);

/// "1 image", "12 images".
std::string counted(int64_t count, const std::string& noun);

}  // namespace layerscope
