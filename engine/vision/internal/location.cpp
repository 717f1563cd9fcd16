#include "engine/vision/internal/location.h"

#include "engine/graph/error.h"
#include "engine/platform/system.h"
#include "engine/vision/image_file.h"

namespace layerscope {

bool is_url(const std::string& location) { return location.find("://") != std::string::npos; }

std::string short_name(const std::filesystem::path& path) {
  const std::filesystem::path full = std::filesystem::absolute(path).lexically_normal();
  return (full.has_filename() ? full : full.parent_path()).filename().string();
}

SourceKind kind_of_location(const std::string& location) {
  if (location.empty()) refuse("No source is named; give a camera, a video, a URL, an image or a folder");
  if (location == kSamplePhotos || location == kSampleDigits) return SourceKind::Samples;
  if (is_url(location)) return SourceKind::Stream;
  if (location.starts_with("/dev/video") || location.starts_with("/dev/v4l/")) return SourceKind::Camera;

  if (const std::error_code obstacle = obstacle_to_reading(location)) {
    if (location.find_first_not_of("0123456789") == std::string::npos) return SourceKind::Camera;
    refuse("Cannot open ", location, ": ", obstacle.message());
  }
  if (std::filesystem::is_directory(location)) return SourceKind::Folder;
  if (std::filesystem::is_character_file(location)) return SourceKind::Camera;
  if (!std::filesystem::is_regular_file(location)) refuse("Cannot open ", location, ": it is not a file or a folder");
  return is_image_file(location) || has_image_signature(location) ? SourceKind::Image : SourceKind::Video;
}

std::vector<std::filesystem::path> require_images(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> images = list_images(folder);
  if (images.empty()) refuse("The folder ", folder.string(), " holds no images");
  return images;
}

std::string counted(int64_t count, const std::string& noun) {
  return concatenate(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace layerscope
