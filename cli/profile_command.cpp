#include <fmt/core.h>

#include "cli/profile_summary.h"
#include "engine/report/text.h"

namespace layerscope::cli {
namespace {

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

}  // namespace

Output profile_command(const Call& call, const Progress& progress) {
  const auto [setup, report] = measure(call, call.profile, progress);
  return profile_output(call, report, steps_table(report).text() + '\n' + profile_facts(setup, report).text());
}

}  // namespace layerscope::cli
