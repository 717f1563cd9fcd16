#include "engine/describe/rows.h"

#include <algorithm>
#include <cctype>

#include "engine/describe/text.h"

namespace layerscope {
namespace {

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (size_t index = 0; index < line.size(); ++index) {
    const char letter = line[index];
    if (quoted && line.substr(index, 2) == "\"\"") {
      cells.back() += line[index++];
    } else if (letter == '"' && (quoted || describe::trimmed(cells.back()).empty())) {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) cell = std::string(describe::trimmed(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace

std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  std::string plain;
  while (!text.empty()) {
    const bool replaced = text.starts_with(kNoBreakSpace);
    plain += replaced ? ' ' : text[0];
    text.remove_prefix(replaced ? kNoBreakSpace.size() : 1);
  }
  return plain;
}

std::optional<size_t> column_headed(const TextRow& row, std::string_view spellings) {
  const std::vector<std::string> names = describe::split(spellings, " ");
  const auto cell = std::ranges::find_if(row.cells, [&](std::string heading) {
    std::erase_if(heading, [](unsigned char letter) { return std::isalpha(letter) == 0; });
    return std::ranges::count(names, describe::lower_case(heading)) > 0;
  });
  return cell == row.cells.end() ? std::nullopt : std::optional<size_t>(cell - row.cells.begin());
}

std::vector<TextRow> split_rows(std::string_view text) {
  // Tabs often pad cells that another character separates, so they count for less.
  constexpr std::string_view kSeparators = ",;|\t";
  const char separator = *std::ranges::max_element(kSeparators, {}, [&](char candidate) {
    return std::ranges::count(text, candidate) * (candidate == '\t' ? 1 : 4);
  });
  std::vector<TextRow> rows;
  for (int line = 1; !text.empty(); ++line) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::vector<std::string> cells = cells_of(with_plain_spaces(text.substr(0, end)), separator);
    if (!cells.empty() && !cells[0].starts_with('#')) rows.push_back({line, std::move(cells)});
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return rows;
}

}  // namespace layerscope
