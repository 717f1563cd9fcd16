#include <algorithm>
#include <array>
#include <locale>
#include <set>

#include "engine/graph/error.h"
#include "engine/vision/image_file.h"

namespace layerscope {
namespace {

std::vector<std::filesystem::directory_entry> visible_entries(const std::filesystem::path& folder) {
  std::vector<std::filesystem::directory_entry> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.') && name != "__MACOSX") entries.push_back(*entry);
  }
  if (error) refuse("Cannot read the folder ", folder.string(), ": ", error.message());
  std::ranges::sort(entries);
  return entries;
}

bool is_folder(const std::filesystem::directory_entry& entry) {
  std::error_code broken_link;
  return entry.is_directory(broken_link);
}

std::string lower_case_ending(const std::filesystem::path& path) {
  std::string ending = path.extension().string();
  for (char& letter : ending) letter = std::tolower(letter, std::locale::classic());
  return ending;
}

/// Such files are listed, so that they are counted as unreadable instead of vanishing.
bool is_picture_of_other_format(const std::filesystem::path& path) {
  static constexpr std::array kEndings{".gif", ".heic", ".heif", ".avif", ".jxl"};
  return std::ranges::count(kEndings, lower_case_ending(path)) > 0;
}

/// Follows links, as data sets are often put together from them, but enters no folder twice.
void collect_images(const std::filesystem::path& folder, std::set<std::filesystem::path>& entered,
                    std::vector<std::filesystem::path>& images) {
  const auto entries = visible_entries(folder);
  if (!entered.insert(std::filesystem::canonical(folder)).second) return;
  for (const auto& entry : entries) {
    if (is_folder(entry)) {
      collect_images(entry.path(), entered, images);
    } else if (is_image_file(entry.path()) || is_picture_of_other_format(entry.path())) {
      images.push_back(entry.path());
    }
  }
}

}  // namespace

bool is_image_file(const std::filesystem::path& path) {
  static constexpr std::array kEndings{".jpg",  ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif",
                                       ".tiff", ".webp", ".jp2", ".ppm",  ".pgm", ".pbm", ".pnm"};
  return std::ranges::count(kEndings, lower_case_ending(path)) > 0;
}

std::vector<std::filesystem::path> list_images(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> entered;
  std::vector<std::filesystem::path> images;
  collect_images(folder, entered, images);
  return images;
}

std::vector<std::filesystem::path> list_subfolders(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> folders;
  for (const auto& entry : visible_entries(folder)) {
    if (is_folder(entry)) folders.push_back(entry.path());
  }
  return folders;
}

}  // namespace layerscope
