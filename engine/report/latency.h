#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace layerscope {

struct Latency {
  double median_ms = 0;
  double p95_ms = 0;
  int64_t runs = 0;
};

/// Percentiles interpolate between ranks, as NumPy's do. No samples give zeros.
Latency latency_of(std::vector<double> samples_ms);

/// The measured times of one plan.
struct Timings {
  Latency total;
  std::vector<Latency> steps;  ///< one for each step of the plan; empty before the first run
};

/// The times of the newest runs of one plan: `log.record(executor.step_ms(), executor.run_ms())`.
class TimingLog {
 public:
  /// Keeps the last `capacity` runs.
  explicit TimingLog(size_t capacity);

  /// A run with another number of steps than the last starts the log afresh.
  void record(std::span<const double> step_ms, double run_ms);
  void clear();

  Timings timings() const;

 private:
  size_t capacity_;
  size_t width_ = 0;  ///< the steps, then the total
  size_t recorded_ = 0;
  std::vector<double> samples_;  ///< a ring of runs, each `width_` long
};

}  // namespace layerscope
