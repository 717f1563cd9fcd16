#include <fmt/core.h>

#include <cmath>

#include "engine/report/content/cells.h"
#include "engine/report/content/sections.h"

namespace layerscope::content {
namespace {

/// Decibels and percentages change by their difference.
Cell figure_change(const Figure& figure, double now, double before) {
  Cell cell = change_cell(now, before, figure.higher_is_better);
  if (!figure.higher_is_better && figure.key != "top1_drop") return cell;
  if (!std::isfinite(now - before)) return {};
  cell.value = now - before;
  cell.text = fmt::format("{}{:.2f} {}", now < before ? "−" : "+", std::abs(now - before),
                          figure.key == "sqnr_db" ? "dB" : "points");
  return cell;
}

Table figure_table(const RunSummary& before, const RunSummary& now) {
  Table table{.columns = {{"Figure"}, number_column("Baseline"), number_column("This run"), number_column("Change")}};
  for (const Figure& figure : all_figures()) {
    const std::optional<double> old_value = before.figure(figure.key);
    const std::optional<double> new_value = now.figure(figure.key);
    if (figure.key == "slowdown" || (!old_value && !new_value)) continue;
    const auto cell = [&](std::optional<double> value) { return value ? Cell{figure.text(*value), value} : Cell{}; };
    const Cell change = old_value && new_value ? figure_change(figure, *new_value, *old_value) : Cell{};
    table.rows.push_back({{std::string(figure.title)}, cell(old_value), cell(new_value), change});
  }
  return table;
}

}  // namespace

Section comparison(const Report& report) {
  if (!report.baseline) return {};
  const RunSummary& before = *report.baseline;
  Section section{"Comparison", Ink::Text, {Paragraph{"The baseline is " + before.name + '.', Ink::Faint}}};
  for (const std::string& caveat : baseline_caveats(report))
    section.blocks.emplace_back(Paragraph{caveat, Ink::Warning});
  section.blocks.emplace_back(figure_table(before, summary_of(report)));
  return section;
}

}  // namespace layerscope::content
