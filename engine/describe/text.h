#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace layerscope::describe {

/// A text file without its byte order mark. Refuses one that is not UTF-8 or is larger than 4 MiB.
std::string read_text(const std::filesystem::path& path);

std::string lower_case(std::string text);
std::string_view trimmed(std::string_view text);
/// The pieces between any of the separators, without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);
/// "a, b, c", cut short after `most` items.
std::string listed(const std::vector<std::string>& items, size_t most = 100);

template <typename Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

}  // namespace layerscope::describe
