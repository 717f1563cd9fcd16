#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/report/text.h"
#include "engine/report/totals.h"
#include "engine/simulate/target_file.h"

namespace layerscope::cli {
namespace {

std::pair<Setup, Report> measure(const Call& call, const std::optional<Target>& target, const Progress& progress) {
  ProfileOptions options = call.profile;
  options.batch = call.model.binding.batch;
  options.target = target;
  const Setup setup = open_setup(call.model, progress);
  return {setup, profile(setup, call.model.engine, options, progress)};
}

std::string giga_macs_text(int64_t macs, double milliseconds) {
  return macs > 0 && milliseconds > 0 ? fmt::format("{:.1f}", static_cast<double>(macs) / milliseconds / 1e6) : "";
}

Table steps_table(const Report& report) {
  constexpr Table::Align kRight = Table::Align::Right;
  Table table({{"Layer"},
               {"Output"},
               {"Precision"},
               {"Kernel"},
               {"MACs", kRight},
               {"Weights", kRight},
               {"Median ms", kRight},
               {"p95 ms", kRight},
               {"GMAC/s", kRight},
               {"SQNR", kRight}});
  for (const Row& row : report.steps) {
    table.add({row.name, row.layer < 0 ? "" : to_string(row.shape), row.precision + (row.emulated ? " (emulated)" : ""),
               row.kernel, row.macs > 0 ? count_text(row.macs) : "",
               row.weight_bytes > 0 ? bytes_text(row.weight_bytes) : "", fmt::format("{:.4f}", row.latency.median_ms),
               fmt::format("{:.4f}", row.latency.p95_ms), giga_macs_text(row.macs, row.latency.median_ms),
               row.sqnr_db ? sqnr_text(*row.sqnr_db) : ""});
  }
  return table;
}

Table profile_facts(const Setup& setup, const Report& report) {
  const auto total = [&](int64_t Row::*column) { return total_of(report.layers, column); };
  Table facts = setup_facts(setup);
  for (const Shape& shape : report.input_shapes) facts.add({"Input", to_string(shape) + ", from " + report.source});
  facts.add({"Machine", fmt::format("{}, {}, {} thread{}", report.processor, report.instruction_set, report.threads,
                                    report.threads == 1 ? "" : "s")});
  facts.add({"MACs", count_text(total(&Row::macs))});
  facts.add(
      {"Memory", fmt::format("weights {} stored and {} resident, activations {}", bytes_text(total(&Row::weight_bytes)),
                             bytes_text(total(&Row::resident_bytes)), bytes_text(report.arena_bytes))});
  facts.add({"Packing", milliseconds_text(report.packing_ms) + ", once"});
  if (report.output_sqnr_db) facts.add({"Output SQNR", sqnr_text(*report.output_sqnr_db)});
  facts.add({"Latency", fmt::format("median {}, p95 {} ({})", milliseconds_text(report.latency.median_ms),
                                    milliseconds_text(report.latency.p95_ms), report.method)});
  return facts;
}

}  // namespace

Output profile_command(const Call& call, const Progress& progress) {
  const auto [setup, report] = measure(call, std::nullopt, progress);
  return {call.json ? to_json(report) + '\n' : steps_table(report).text() + '\n' + profile_facts(setup, report).text(),
          report.notes};
}

Output report_command(const Call& call, const Progress& progress) {
  check_report_path(call.out);
  const auto [setup, report] = measure(call, open_target(call.target), progress);
  write_report(report, call.out);
  Table facts = profile_facts(setup, report);
  facts.add({"Report", call.out});
  return {call.json ? to_json(report) + '\n' : facts.text(), report.notes};
}

}  // namespace layerscope::cli
