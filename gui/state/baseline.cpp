#include "gui/state/baseline.h"

#include <cmath>

#include "engine/report/rows.h"
#include "engine/report/totals.h"
#include "engine/simulate/simulation.h"
#include "gui/state/precision_choices.h"
#include "gui/state/snapshot_feed.h"
#include "gui/style/text.h"

namespace layerscope::gui {

QString timing_caveat(const Snapshot& snapshot) {
  constexpr int kFewRuns = 10;
  if (snapshot.timings_provisional) return "provisional";
  return snapshot.timings.total.runs < kFewRuns ? "of " + counted(snapshot.timings.total.runs, "run") : QString();
}

Baseline baseline_of(const Snapshot& snapshot, const Simulation* simulation) {
  const std::vector<Row> rows = layer_rows(*snapshot.plan, snapshot.timings, snapshot.sqnr_db);
  Baseline baseline{.name = from_utf8(snapshot.model->name) + ", " + precision_text(*snapshot.plan),
                    .median_ms = snapshot.timings.total.median_ms,
                    .p95_ms = snapshot.timings.total.p95_ms,
                    .weight_bytes = total_of(rows, &Row::weight_bytes),
                    .arena_bytes = snapshot.plan->arena_bytes,
                    .sqnr_db = output_sqnr_db(snapshot),
                    .simulated_cycles = simulation ? simulation->cycles : 0,
                    .simulated_utilization = simulation ? simulation->utilization : 0};
  if (const QString caveat = timing_caveat(snapshot); !caveat.isEmpty()) baseline.name += " (times " + caveat + ')';
  for (const Row& row : rows) {
    if (row.latency.runs > 0 || !row.timed_with.empty()) baseline.row_median_ms[row.name] = row.latency.median_ms;
    if (row.layer >= 0) baseline.row_precision[row.name] = row.precision;
    if (row.sqnr_db && std::isfinite(*row.sqnr_db)) baseline.row_sqnr_db[row.name] = *row.sqnr_db;
  }
  return baseline;
}

std::optional<double> baseline_median_ms(const std::optional<Baseline>& baseline, const Row& row) {
  return baseline ? earlier_median_ms(row, baseline->row_median_ms) : std::nullopt;
}

QString change_text(double now, double before) {
  if (before <= 0) return {};
  const double percent = std::round(100 * (now - before) / before);
  return (percent > 0 ? "+" : percent < 0 ? "−" : "±") + QString::number(std::abs(percent), 'f', 0) + '%';
}

}  // namespace layerscope::gui
