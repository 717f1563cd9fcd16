#include "gui/state/baseline.h"

#include <cmath>

#include "engine/report/rows.h"
#include "engine/report/totals.h"
#include "engine/simulate/simulation.h"
#include "gui/state/precision_choices.h"
#include "gui/state/snapshot_feed.h"
#include "gui/style/text.h"

namespace layerscope::gui {

Baseline baseline_of(const Snapshot& snapshot, const Simulation* simulation) {
  const std::vector<Row> rows = layer_rows(*snapshot.plan, snapshot.timings);
  Baseline baseline{.name = from_utf8(snapshot.model->name) + ", " + precision_text(*snapshot.plan),
                    .median_ms = snapshot.timings.total.median_ms,
                    .weight_bytes = total_of(rows, &Row::weight_bytes),
                    .sqnr_db = output_sqnr_db(snapshot),
                    .simulated_cycles = simulation ? simulation->cycles : 0};
  for (const Row& row : rows) {
    if (row.latency.runs > 0) baseline.row_median_ms[row.name] = row.latency.median_ms;
  }
  return baseline;
}

QString change_text(double now, double before) {
  if (before <= 0) return {};
  const double percent = std::round(100 * (now - before) / before);
  return (percent > 0 ? "+" : percent < 0 ? "−" : "±") + QString::number(std::abs(percent), 'f', 0) + '%';
}

}  // namespace layerscope::gui
