#include "engine/report/document/pdf_table.h"

#include <algorithm>
#include <numeric>

namespace layerscope::document {
namespace {

constexpr double kCellPadding = 4;
constexpr double kBarColumnWidth = 70;
constexpr double kBarThickness = 8;
constexpr double kCellFontSize = 10.5;
constexpr TextStyle kDetailStyle{.size = 9, .ink = Ink::Faint, .most_lines = 2};

TextStyle cell_style(const Cell& cell, const Column& column) {
  return {
      .size = kCellFontSize, .ink = cell.ink, .right_aligned = column.kind == Column::Kind::Number, .most_lines = 6};
}

std::vector<double> natural_widths(const PdfPages& pages, const Table& table) {
  std::vector<double> widths;
  for (const Column& column : table.columns) {
    double width = std::max(pages.set(column.title, {kCellFontSize}).width,
                            column.kind == Column::Kind::Bar ? kBarColumnWidth : 0);
    for (const std::vector<Cell>& row : table.rows) {
      const Cell& cell = row[widths.size()];
      width =
          std::max({width, pages.set(cell.text, {kCellFontSize}).width, pages.set(cell.detail, kDetailStyle).width});
    }
    widths.push_back(width + 2 * kCellPadding + 1);
  }
  return widths;
}

/// Spare room is shared out. If there is none, the widest columns wrap.
std::vector<double> fitted(std::vector<double> widths, bool last_takes_the_rest) {
  const auto total = [&] { return std::reduce(widths.begin(), widths.end()); };
  for (double cap = PdfPages::kWidth; total() > PdfPages::kWidth; --cap) {
    for (double& width : widths) width = std::min(width, cap);
  }
  const double spare = PdfPages::kWidth - total();
  for (double& width : widths) width += last_takes_the_rest ? 0 : spare / static_cast<double>(widths.size());
  if (last_takes_the_rest) widths.back() += spare;
  return widths;
}

class TablePainter {
 public:
  TablePainter(PdfPages& pages, const Table& table, Ink accent)
      : pages_(pages),
        table_(table),
        accent_(accent),
        widths_(fitted(natural_widths(pages, table), !table.has_heading())) {}

  void paint() {
    std::vector<Cell> titles;
    for (const Column& column : table_.columns) titles.push_back({.text = column.title, .ink = Ink::Faint});
    bool needs_titles = true;
    for (const std::vector<Cell>& cells : table_.rows) {
      const SetRow row = set(cells);
      needs_titles = pages_.make_room(row.height) || needs_titles;
      if (needs_titles && table_.has_heading()) paint(titles, set(titles));
      needs_titles = false;
      paint(cells, row);
    }
  }

 private:
  struct SetRow {
    std::vector<SetText> texts;
    std::vector<SetText> details;
    double height = 0;
  };

  double inner_width(size_t column) const { return widths_[column] - 2 * kCellPadding; }

  SetRow set(const std::vector<Cell>& cells) const {
    SetRow row;
    for (size_t index = 0; index < cells.size(); ++index) {
      const Cell& cell = cells[index];
      row.texts.push_back(pages_.set(cell.text, cell_style(cell, table_.columns[index]), inner_width(index)));
      row.details.push_back(pages_.set(cell.detail, kDetailStyle, inner_width(index)));
      row.height = std::max(row.height, row.texts.back().height + row.details.back().height + 2 * kCellPadding);
    }
    return row;
  }

  void paint(const std::vector<Cell>& cells, const SetRow& row) {
    double x = kCellPadding;
    for (size_t index = 0; index < cells.size(); x += widths_[index++]) {
      pages_.paint(row.texts[index], x, kCellPadding);
      pages_.paint(row.details[index], x, kCellPadding + row.texts[index].height);
      if (table_.columns[index].kind != Column::Kind::Bar) continue;
      pages_.fill(x, kCellPadding + 2, inner_width(index) * cells[index].value.value_or(0), kBarThickness, accent_);
    }
    pages_.fill(0, row.height, PdfPages::kWidth, 0.7, Ink::Line);
    pages_.advance(row.height);
  }

  PdfPages& pages_;
  const Table& table_;
  Ink accent_;
  std::vector<double> widths_;
};

}  // namespace

void paint_table(PdfPages& pages, const Table& table, Ink accent) { TablePainter(pages, table, accent).paint(); }

}  // namespace layerscope::document
