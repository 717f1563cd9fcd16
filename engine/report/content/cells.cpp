#include "engine/report/content/cells.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace layerscope::content {

using document::Cell;
using document::Ink;

Cell whole_number_cell(int64_t number, std::string (*text)(int64_t)) {
  return number > 0 ? Cell{text(number), static_cast<double>(number)} : Cell{};
}

Cell row_number_cell(size_t index) { return {std::to_string(index + 1), static_cast<double>(index), "", Ink::Faint}; }

Cell bar_cell(double value, double full) {
  return value > 0 && full > 0 ? Cell{"", std::min(value / full, 1.0)} : Cell{};
}

Cell change_cell(double now, double before, bool higher_is_better) {
  constexpr double kNoticeablePercent = 3;
  const double percent = 100 * (now - before) / std::abs(before);
  if (!std::isfinite(percent)) return {};
  const Ink verdict = (percent > 0) == higher_is_better ? Ink::Good : Ink::Bad;
  return {fmt::format("{}{:.1f}%", percent < 0 ? "−" : "+", std::abs(percent)), percent, "",
          std::abs(percent) < kNoticeablePercent ? Ink::Text : verdict};
}

document::Table fact_list(const std::vector<std::pair<std::string, std::string>>& facts) {
  document::Table table{.columns = std::vector<document::Column>(2)};
  for (const auto& [name, value] : facts) {
    if (!value.empty()) table.rows.push_back({{.text = name, .ink = Ink::Faint}, {value}});
  }
  return table;
}

}  // namespace layerscope::content
