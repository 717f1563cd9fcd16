#include "engine/describe/text.h"

#include <algorithm>

#include "engine/describe/json.h"
#include "engine/graph/error.h"
#include "engine/platform/files.h"

namespace layerscope::describe {

std::string read_text(const std::filesystem::path& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = read_file(path, 4 << 20);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (text.find('\0') != std::string::npos || !is_utf8(text)) {
    refuse(path.string(), " is not UTF-8 text; if it is text, save it as UTF-8");
  }
  return text;
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return text;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string listed(const std::vector<std::string>& items, size_t most) {
  std::string text;
  for (size_t index = 0; index < std::min(items.size(), most); ++index) text += (index > 0 ? ", " : "") + items[index];
  return items.size() > most ? concatenate(text, " and ", items.size() - most, " more") : text;
}

}  // namespace layerscope::describe
