#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/report/content/cells.h"
#include "engine/report/content/sections.h"
#include "engine/report/document/column_chart.h"
#include "engine/report/text.h"

namespace layerscope::content {
namespace {

bool has_finite_error(const Row& row) { return row.sqnr_db && std::isfinite(*row.sqnr_db); }

Cards accuracy_cards(const Report& report) {
  Cards cards;
  if (report.accuracy) {
    const ReportedAccuracy& scores = *report.accuracy;
    const auto shown = figure_named("top1").text;
    cards = {{"Top-1", shown(scores.top1), shown(scores.baseline_top1) + " as in the model's file"},
             {"Top-5", shown(scores.top5), fmt::format("of {} pictures", scores.images)},
             {"Agreement", shown(scores.agreement), "the same best class as the model's file"}};
  }
  if (report.output_sqnr_db) cards.push_back({"Output SQNR", sqnr_text(*report.output_sqnr_db), "on one input"});
  return cards;
}

Drawing error_chart(const Report& report) {
  ColumnChart chart{"SQNR after each row of the layer table, in dB; higher is better"};
  for (const Row& row : report.layers) {
    ColumnChart::Stack& stack = chart.stacks.emplace_back();
    const double sqnr_db = row.sqnr_db.value_or(0);
    if (has_finite_error(row)) stack = {row.name + ": " + sqnr_text(sqnr_db), {{sqnr_db}}};
  }
  return draw(chart);
}

Table class_table(const Report& report) {
  Table table{"Best classes of the profiled input", {{"Class"}, number_column("Score"), bar_column("")}};
  for (const ReportedClass& entry : report.top) {
    table.rows.push_back({{entry.label}, {percent_text(entry.score), entry.score}, bar_cell(entry.score, 1)});
  }
  return table;
}

}  // namespace

Section accuracy(const Report& report) {
  Section section{"Accuracy"};
  if (Cards cards = accuracy_cards(report); !cards.empty()) section.blocks.emplace_back(std::move(cards));
  if (std::ranges::any_of(report.layers, has_finite_error)) section.blocks.emplace_back(error_chart(report));
  if (!report.top.empty()) section.blocks.emplace_back(class_table(report));
  return section;
}

Section pictures(const Report& report) {
  if (report.pictures.empty()) return {};
  if (report.pictures.size() == 1) return {"Input", Ink::Measured, {report.pictures}};
  const Paragraph key{"The channels that vary most, each from its lowest value (black) to its highest (white).",
                      Ink::Faint};
  return {"Feature maps", Ink::Measured, {key, report.pictures}};
}

}  // namespace layerscope::content
