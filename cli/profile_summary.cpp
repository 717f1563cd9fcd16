#include "cli/profile_summary.h"

#include <fmt/core.h>

#include "cli/setup_summary.h"
#include "engine/report/text.h"
#include "engine/report/totals.h"

namespace layerscope::cli {

std::pair<Setup, Report> measure(const Call& call, const ProfileOptions& options, const Progress& progress) {
  std::optional<RunSummary> baseline;
  if (!call.baseline.empty()) baseline = read_summary(call.baseline);
  ProfileOptions batched = options;
  batched.batch = call.model.binding.batch;
  const Setup setup = open_setup(call.model, progress);
  Report report = profile(setup, call.model.engine, batched, progress);
  report.baseline = baseline;
  report.limits = call.limits;
  report.command = command_text(call.words);
  return {setup, std::move(report)};
}

Table profile_facts(const Setup& setup, const Report& report) {
  const auto total = [&](int64_t Row::*column) { return total_of(report.layers, column); };
  Table facts = setup_facts(setup);
  for (const Shape& shape : report.input_shapes) facts.add({"Input", to_string(shape) + ", from " + report.source});
  facts.add({"Machine", conditions_of(report)});
  facts.add({"MACs", count_text(total(&Row::macs))});
  facts.add(
      {"Memory", fmt::format("weights {} stored and {} resident, activations {}", bytes_text(total(&Row::weight_bytes)),
                             bytes_text(total(&Row::resident_bytes)), bytes_text(report.arena_bytes))});
  facts.add({"Packing", milliseconds_text(report.packing_ms) + ", once"});
  if (report.output_sqnr_db) facts.add({"Output SQNR", sqnr_text(*report.output_sqnr_db)});
  facts.add({"Latency", fmt::format("median {}, p95 {} ({})", milliseconds_text(report.latency.median_ms),
                                    milliseconds_text(report.latency.p95_ms), report.method)});
  if (report.accuracy) {
    facts.add({"Top-1", fmt::format("{:.2f}% of {} pictures", report.accuracy->top1, report.accuracy->images)});
  }
  if (report.baseline) {
    const double before_ms = report.baseline->figure("median_ms").value_or(0);
    facts.add({"Baseline", fmt::format("median {} ({})", milliseconds_text(before_ms), report.baseline->name)});
  }
  return facts;
}

Output profile_output(const Call& call, const Report& report, const std::string& table) {
  Output output{call.json ? to_json(report) + '\n' : table, report.notes};
  std::ranges::copy(baseline_caveats(report), std::back_inserter(output.notes));
  for (const LimitOutcome& outcome : limit_outcomes(report)) {
    if (!outcome.is_met()) output.missed_limits.push_back(outcome.text());
  }
  return output;
}

}  // namespace layerscope::cli
