#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/report/content/sections.h"
#include "engine/report/text.h"

namespace layerscope::content {
namespace {

/// Below this the output is visibly another one.
constexpr double kPoorSqnrDb = 10;
constexpr double kLargeLossPoints = 2;

Paragraph speed_sentence(const Report& report) {
  if (report.latency.runs == 0) return {"Latency was not measured.", Ink::Warning};
  return {fmt::format("A run takes {} on {}, at {}.", milliseconds_text(report.latency.median_ms),
                      conditions_of(report), report.precision)};
}

Paragraph accuracy_sentence(const Report& report) {
  if (report.accuracy) {
    const ReportedAccuracy& scores = *report.accuracy;
    return {
        fmt::format("Top-1 is {:.2f}% on {} labelled pictures, against {:.2f}% at the precision of the model's file.",
                    scores.top1, scores.images, scores.baseline_top1),
        scores.baseline_top1 - scores.top1 > kLargeLossPoints ? Ink::Bad : Ink::Text};
  }
  if (!report.output_sqnr_db) return {"Accuracy was not scored."};
  const double sqnr_db = *report.output_sqnr_db;
  if (std::isinf(sqnr_db) && sqnr_db > 0)
    return {"The output equals that of the model's file. Accuracy was not scored."};
  const bool is_poor = !(sqnr_db >= kPoorSqnrDb);
  return {fmt::format("The output's SQNR is {} on one input{}. Accuracy was not scored.", sqnr_text(sqnr_db),
                      is_poor ? ", so low that results are probably wrong" : ""),
          is_poor ? Ink::Bad : Ink::Text};
}

void add_time_sentence(const Report& report, Section& section) {
  double total_ms = 0;
  double conversions_ms = 0;
  for (const Row& row : report.steps) {
    total_ms += row.latency.median_ms;
    if (row.layer < 0) conversions_ms += row.latency.median_ms;
  }
  if (total_ms <= 0) return;
  const Row& slowest =
      *std::ranges::max_element(report.steps, {}, [](const Row& row) { return row.latency.median_ms; });
  section.blocks.emplace_back(Paragraph{fmt::format("The slowest step is {}, with {} of the time. Conversions take {}.",
                                                    slowest.name, percent_text(slowest.latency.median_ms / total_ms),
                                                    percent_text(conversions_ms / total_ms))});
}

void add_baseline_sentence(const Report& report, Section& section) {
  const double before_ms = report.baseline ? report.baseline->figure("median_ms").value_or(0) : 0;
  if (before_ms <= 0 || report.latency.median_ms <= 0) return;
  section.blocks.emplace_back(
      Paragraph{fmt::format("That is {:.2f} times the speed of the baseline, which took {}.",
                            before_ms / report.latency.median_ms, milliseconds_text(before_ms))});
}

}  // namespace

Section verdict(const Report& report) {
  Section section{"Verdict", Ink::Text, {speed_sentence(report)}};
  add_baseline_sentence(report, section);
  section.blocks.emplace_back(accuracy_sentence(report));
  add_time_sentence(report, section);
  for (const LimitOutcome& outcome : limit_outcomes(report)) {
    section.blocks.emplace_back(Paragraph{(outcome.is_met() ? "Met: " : "Missed: ") + outcome.text() + '.',
                                          outcome.is_met() ? Ink::Good : Ink::Bad});
  }
  for (const std::string& note : report.notes) section.blocks.emplace_back(Paragraph{note, Ink::Warning});
  return section;
}

}  // namespace layerscope::content
