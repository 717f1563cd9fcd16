#include "cache.h"

#include <fstream>
#include <random>
#include <sstream>

namespace layerscope::opencl {
namespace {

std::string hash_text(std::string_view bytes) { return std::to_string(std::hash<std::string_view>()(bytes)); }

/// Drivers crash on a damaged program, so a file starts with a hash of the rest.
std::string first_line(std::string_view bytes) { return "version 1 " + hash_text(bytes); }

}  // namespace

std::filesystem::path Cache::file_for(std::string_view key) const {
  return folder_ / hash_text(owner_ + std::string(key));
}

std::optional<std::string> Cache::find(std::string_view key) const {
  if (folder_.empty()) return {};
  std::ifstream file(file_for(key), std::ios::binary);
  std::string line;
  std::ostringstream rest;
  if (!std::getline(file, line) || !(rest << file.rdbuf()) || line != first_line(rest.view())) return {};
  return std::move(rest).str();
}

void Cache::keep(std::string_view key, std::string_view bytes) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  const std::filesystem::path file = file_for(key);
  // Other processes may be reading the file, or writing it too.
  const std::filesystem::path unfinished = std::filesystem::path(file) += '.' + std::to_string(std::random_device()());
  std::ofstream(unfinished, std::ios::binary) << first_line(bytes) << '\n' << bytes;
  std::filesystem::rename(unfinished, file, ignored);
  std::filesystem::remove(unfinished, ignored);
}

}  // namespace layerscope::opencl
