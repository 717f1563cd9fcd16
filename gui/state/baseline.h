#pragma once

#include <QString>
#include <map>
#include <optional>
#include <string>

namespace layerscope {
struct Row;
struct Simulation;
struct Snapshot;
}  // namespace layerscope

namespace layerscope::gui {

/// Figures of one moment, which later ones are compared with.
struct Baseline {
  QString name;
  double median_ms = 0;
  double p95_ms = 0;
  int64_t weight_bytes = 0;
  int64_t arena_bytes = 0;
  std::optional<double> sqnr_db;  ///< of the output
  int64_t simulated_cycles = 0;   ///< 0 if nothing was simulated
  double simulated_utilization = 0;
  std::map<std::string, double> row_median_ms;  ///< as earlier_median_ms() takes them
  std::map<std::string, std::string> row_precision;
  std::map<std::string, double> row_sqnr_db;  ///< finite ones only

  bool operator==(const Baseline&) const = default;
};

/// "provisional" or "of 3 runs" while the snapshot's times are not to be trusted; else empty.
QString timing_caveat(const Snapshot& snapshot);

/// Of a snapshot that has a plan. `simulation` may be null.
Baseline baseline_of(const Snapshot& snapshot, const Simulation* simulation);

/// Nothing without a baseline, or if that did not time the same work.
std::optional<double> baseline_median_ms(const std::optional<Baseline>& baseline, const Row& row);

/// "−38%", "+2%"; empty if `before` is 0.
QString change_text(double now, double before);

}  // namespace layerscope::gui
