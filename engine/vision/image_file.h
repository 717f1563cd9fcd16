#pragma once

#include <filesystem>
#include <vector>

#include "engine/vision/frame.h"

namespace layerscope {

/// Reads a picture upright (EXIF), with grey and CMYK as RGB, 16 bits rescaled to 8, and transparency over white.
/// Refuses a file that is missing, truncated, damaged or no picture.
Frame read_image(const std::filesystem::path& path);

/// In the format that the path's ending names.
void write_image(const std::filesystem::path& path, const Frame& frame);

/// By the ending, in any letter case.
bool is_image_file(const std::filesystem::path& path);

/// By the first bytes.
bool has_image_signature(const std::filesystem::path& path);

/// The pictures in a folder and below it, sorted, without hidden ones. Refuses a folder that cannot be read.
std::vector<std::filesystem::path> list_images(const std::filesystem::path& folder);

/// The folders directly in a folder, under the same rules.
std::vector<std::filesystem::path> list_subfolders(const std::filesystem::path& folder);

}  // namespace layerscope
