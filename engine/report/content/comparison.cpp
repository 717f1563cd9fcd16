#include "engine/report/content/cells.h"
#include "engine/report/content/sections.h"

namespace layerscope::content {
namespace {

Table figure_table(const RunSummary& before, const RunSummary& now) {
  Table table{.columns = {{"Figure"}, number_column("Baseline"), number_column("This run"), number_column("Change")}};
  for (const Figure& figure : all_figures()) {
    const std::optional<double> old_value = before.figure(figure.key);
    const std::optional<double> new_value = now.figure(figure.key);
    if (figure.key == "slowdown" || (!old_value && !new_value)) continue;
    const auto cell = [&](std::optional<double> value) { return value ? Cell{figure.text(*value), value} : Cell{}; };
    const Cell change = old_value && new_value ? change_cell(*new_value, *old_value, figure.higher_is_better) : Cell{};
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
