#include "cli/table.h"

#include <algorithm>

#include "cli/console.h"

namespace layerscope::cli {
namespace {

/// One very long name must not widen every row.
constexpr size_t kWidestColumn = 72;

size_t letter_count(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) {
    cell = printable(cell);
    std::ranges::replace(cell, '\n', ' ');
  }
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  std::vector<std::string> titles;
  std::vector<size_t> widths;
  for (const Column& column : columns_) {
    size_t widest = 0;
    for (const auto& row : rows_) widest = std::max(widest, letter_count(row.at(titles.size())));
    widths.push_back(widest == 0 ? 0 : std::clamp(widest, letter_count(column.title), kWidestColumn));
    titles.push_back(column.title);
  }

  const auto line_of = [&](const std::vector<std::string>& cells) {
    std::string line;
    for (size_t index = 0; index < cells.size(); ++index) {
      if (widths[index] == 0) continue;
      const std::string gap(widths[index] - std::min(widths[index], letter_count(cells[index])), ' ');
      line += (columns_[index].align == Align::Right ? gap + cells[index] : cells[index] + gap) + "  ";
    }
    return line.erase(line.find_last_not_of(' ') + 1) + '\n';
  };
  std::string text = std::ranges::all_of(titles, &std::string::empty) ? "" : line_of(titles);
  for (const auto& row : rows_) text += line_of(row);
  return text;
}

Table fact_table() { return Table(std::vector<Table::Column>(2)); }

}  // namespace layerscope::cli
