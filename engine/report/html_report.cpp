#include <fmt/format.h>

#include <algorithm>

#include "engine/report/html_simulation.h"
#include "engine/report/report.h"
#include "engine/report/text.h"
#include "engine/report/totals.h"

namespace layerscope {
namespace html {
namespace {

Html fact(const Html& name, const std::string& value) {
  Html entry;
  if (value.empty()) return entry;
  entry += element("dt", {name});
  return entry += element("dd", {value});
}

Html setup_list(const Report& report) {
  std::vector<std::string> shapes(report.input_shapes.size());
  std::ranges::transform(report.input_shapes, shapes.begin(), [](const Shape& shape) { return to_string(shape); });
  const Html list = element("dl", {fact("Input", fmt::format("{}", fmt::join(shapes, ", "))),
                                   fact("Source", report.source), fact("Ranges from", report.calibration),
                                   fact("Processor", report.processor), fact("Instructions", report.instruction_set),
                                   fact("Threads", std::to_string(report.threads)), fact("Method", report.method)});
  return element("div", {element("h3", {"Set-up"}), list});
}

Html class_table(const std::vector<ReportedClass>& top) {
  if (top.empty()) return {};
  Html rows;
  for (const ReportedClass& entry : top) {
    rows += element("tr", {styled("td", "name", {entry.label}), number_cell(percent_text(entry.score)),
                           element("td", {track(bar("main", entry.score))})});
  }
  return element("div", {element("h3", {"Top classes"}), table({{"Class"}, {"Score", true}, {""}}, rows)});
}

Html measured_cards(const Report& report) {
  const Latency& latency = report.latency;
  Html cards = card("Median latency", latency.runs > 0 ? milliseconds_text(latency.median_ms) : "not measured",
                    fmt::format("of {} runs", latency.runs));
  if (latency.runs > 0) cards += card("p95 latency", milliseconds_text(latency.p95_ms), "95% of runs are faster");
  if (report.output_sqnr_db) cards += card("Output SQNR", sqnr_text(*report.output_sqnr_db), "against fp32");
  cards += card("MACs", count_text(total_of(report.layers, &Row::macs)), "a run");
  cards += card("Weights", bytes_text(total_of(report.layers, &Row::weight_bytes)),
                bytes_text(total_of(report.layers, &Row::resident_bytes)) + " resident");
  cards += card("Packing", milliseconds_text(report.packing_ms), "once, apart from inference");
  return styled("div", "cards", {cards});
}

Html latency_cells(const Row& row, double longest_ms) {
  const Latency& latency = row.latency;
  if (latency.runs == 0) {
    const std::string remark = row.timed_with.empty() ? "" : "timed with " + row.timed_with;
    return element("td", {{"class", "name faint"}, {"colspan", "3"}}, {remark});
  }
  Html bars = bar("main", latency.median_ms / longest_ms, "median");
  bars += bar("tail", (latency.p95_ms - latency.median_ms) / longest_ms, "p95");
  Html cells = number_cell(milliseconds_text(latency.median_ms));
  cells += number_cell(milliseconds_text(latency.p95_ms));
  return cells += element("td", {track(bars)});
}

Html measured_row(const Row& row, double longest_ms) {
  const auto unless_zero = [](int64_t figure, auto text) { return number_cell(figure > 0 ? text(figure) : ""); };
  const std::string sources = fmt::format("{}", fmt::join(row.sources, ", "));
  return styled(
      "tr", row.layer < 0 ? "faint" : "",
      {element("td", {{"class", "name"}, {"title", sources}}, {row.name, element("small", {row.kind})}),
       element("td", {row.layer < 0 ? "" : to_string(row.shape)}),
       element("td", {row.precision, row.emulated ? styled("small", "warning", {"emulated"}) : Html()}),
       styled("td", "name", {row.kernel}), unless_zero(row.macs, count_text), unless_zero(row.weight_bytes, bytes_text),
       latency_cells(row, longest_ms), number_cell(row.sqnr_db ? sqnr_text(*row.sqnr_db) : "")});
}

Html measured_table(const std::vector<Row>& layers) {
  double longest_ms = 0;
  for (const Row& row : layers) longest_ms = std::max(longest_ms, row.latency.p95_ms);
  Html rows;
  for (const Row& row : layers) rows += measured_row(row, longest_ms);
  return table({{"Layer"},
                {"Output"},
                {"Precision"},
                {"Kernel"},
                {"MACs", true},
                {"Weights", true},
                {"Median", true},
                {"p95", true},
                {""},
                {"SQNR", true}},
               rows);
}

Html measured_section(const Report& report) {
  return element(
      "section",
      {element("h2", {"Measured"}), styled("p", "faint", {"From input tensor to output tensor, conversions included."}),
       measured_cards(report), styled("div", "beside", {setup_list(report), class_table(report.top)}),
       element("h3", {"Layers"}), measured_table(report.layers)});
}

Html report_page(const Report& report) {
  Html body = element("h1", {report.model});
  body += styled("p", "faint", {"Layerscope " LAYERSCOPE_VERSION " report, ", report.created});
  for (const std::string& note : report.notes) body += styled("p", "warning", {note});
  body += measured_section(report);
  if (report.simulation) body += simulated_section(*report.simulation);
  return page(report.model + " · Layerscope report", body);
}

}  // namespace
}  // namespace html

std::string to_html(const Report& report) { return html::report_page(report).markup(); }

}  // namespace layerscope
