#include <fmt/core.h>

#include <algorithm>

#include "engine/report/content/cells.h"
#include "engine/report/content/sections.h"
#include "engine/report/document/column_chart.h"
#include "engine/report/text.h"
#include "engine/report/totals.h"

namespace layerscope::content {
namespace {

Cards measured_cards(const Report& report) {
  const auto total = [&](int64_t Row::*figure) { return total_of(report.layers, figure); };
  const auto time = [&](double ms) { return report.latency.runs > 0 ? milliseconds_text(ms) : "none"; };
  return {{"Median latency", time(report.latency.median_ms),
           fmt::format("of {} run{}", report.latency.runs, report.latency.runs == 1 ? "" : "s")},
          {"p95 latency", time(report.latency.p95_ms), "95% of runs are faster"},
          {"MACs", count_text(total(&Row::macs)), "a run"},
          {"Weights", bytes_text(total(&Row::weight_bytes)), bytes_text(total(&Row::resident_bytes)) + " resident"},
          {"Activations", bytes_text(report.arena_bytes), "at their peak"},
          {"Packing", milliseconds_text(report.packing_ms), "once, before any run"}};
}

/// Adds the row's precision to the legend if it is not there yet.
Ink precision_ink(const Row& row, std::vector<ColumnChart::Key>& legend) {
  if (row.layer < 0) return Ink::Grey;
  const auto known = std::ranges::find(legend, row.precision, &ColumnChart::Key::text);
  if (known != legend.end()) return known->ink;
  legend.push_back({row.precision, series_ink(Ink::Measured, legend.size())});
  return legend.back().ink;
}

Drawing time_chart(const Report& report) {
  ColumnChart chart{"Median time of each row of the layer table, in ms"};
  for (const Row& row : report.layers) {
    ColumnChart::Stack& stack = chart.stacks.emplace_back();
    const Latency& latency = row.latency;
    if (latency.runs == 0) continue;
    stack = {row.name + ": " + milliseconds_text(latency.median_ms),
             {{latency.median_ms, precision_ink(row, chart.legend)}},
             baseline_median_ms(report, row)};
  }
  chart.legend.push_back({"conversion", Ink::Grey});
  if (report.baseline) chart.legend.push_back({"baseline", Ink::Text});
  return draw(chart);
}

std::vector<Cell> layer_cells(const Report& report, size_t index, double longest_ms) {
  const Row& row = report.layers[index];
  const auto time = [&](double ms) { return row.latency.runs > 0 ? Cell{milliseconds_text(ms), ms} : Cell{}; };
  const bool is_conversion = row.layer < 0;
  std::vector<Cell> cells{row_number_cell(index),
                          {row.name,
                           {},
                           is_conversion ? row.kind : row.kind + ", " + to_string(row.shape),
                           is_conversion ? Ink::Faint : Ink::Text},
                          {row.precision, {}, row.emulated ? "emulated" : "", row.emulated ? Ink::Warning : Ink::Text},
                          {row.kernel, {}, row.timed_with.empty() ? "" : "timed with " + row.timed_with},
                          whole_number_cell(row.macs, count_text),
                          whole_number_cell(row.weight_bytes, bytes_text),
                          row.sqnr_db ? Cell{sqnr_text(*row.sqnr_db), row.sqnr_db} : Cell{},
                          time(row.latency.median_ms),
                          time(row.latency.p95_ms),
                          bar_cell(row.latency.median_ms, longest_ms)};
  const std::optional<double> before_ms = row.latency.runs > 0 ? baseline_median_ms(report, row) : std::nullopt;
  cells.push_back(before_ms ? change_cell(row.latency.median_ms, *before_ms, false) : Cell{});
  return cells;
}

void drop_empty_columns(Table& table) {
  for (auto column = std::ssize(table.columns) - 1; column > 0; --column) {
    const auto is_empty = [&](const std::vector<Cell>& row) { return row[column].text.empty() && !row[column].value; };
    if (!std::ranges::all_of(table.rows, is_empty)) continue;
    table.columns.erase(table.columns.begin() + column);
    for (std::vector<Cell>& row : table.rows) row.erase(row.begin() + column);
  }
}

}  // namespace

Section measured(const Report& report) {
  Section section{
      "Measured",
      Ink::Measured,
      {Paragraph{"From input tensor to output tensor, conversions included.", Ink::Faint}, measured_cards(report)}};
  if (report.latency.runs > 0) section.blocks.emplace_back(time_chart(report));
  return section;
}

Section layers(const Report& report) {
  Table table{.columns = {number_column("Row"),
                          {"Layer"},
                          {"Precision"},
                          {"Kernel"},
                          number_column("MACs"),
                          number_column("Weights"),
                          number_column("SQNR"),
                          number_column("Median"),
                          number_column("p95"),
                          bar_column("Time"),
                          number_column("Change")}};
  double longest_ms = 0;
  for (const Row& row : report.layers) longest_ms = std::max(longest_ms, row.latency.median_ms);
  for (size_t index = 0; index < report.layers.size(); ++index)
    table.rows.push_back(layer_cells(report, index, longest_ms));
  drop_empty_columns(table);
  return {"Layers", Ink::Measured, {std::move(table)}};
}

}  // namespace layerscope::content
