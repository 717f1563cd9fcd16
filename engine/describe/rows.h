#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace layerscope {

struct TextRow {
  int line = 0;
  std::vector<std::string> cells;  ///< trimmed and unquoted, without empty ones at the end
};

/// Replaces the no-break spaces that text copied from a page has.
std::string with_plain_spaces(std::string_view text);

/// The first cell whose letters, in lower case, are one of the words of `spellings`.
std::optional<size_t> column_headed(const TextRow& row, std::string_view spellings);

/// Splits text at commas, semicolons, tabs or bars, whichever it has most of. Leaves out empty rows and `#` comments.
std::vector<TextRow> split_rows(std::string_view text);

}  // namespace layerscope
