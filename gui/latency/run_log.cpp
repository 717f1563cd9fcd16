#include "gui/latency/run_log.h"

#include <limits>

namespace layerscope::gui {

double RunLog::Run::milliseconds(int layer) const {
  if (layer < 0) return trace.run_ms;
  return (*steps)[layer] < 0 ? std::numeric_limits<double>::quiet_NaN() : trace.step_ms[(*steps)[layer]];
}

void RunLog::add(const Snapshot& snapshot) {
  if (snapshot.timings.total.runs == 0 || (!runs_.empty() && runs_.back().trace.number == snapshot.last_run.number)) {
    return;
  }
  Run run{snapshot.last_run, runs_.empty() ? nullptr : runs_.back().steps};
  if (!run.steps || plan_.lock() != snapshot.plan) {
    auto steps = std::make_shared<std::vector<int>>();
    for (const PlannedLayer& layer : snapshot.plan->layers) steps->push_back(layer.step);
    run.steps = std::move(steps);
    plan_ = snapshot.plan;
  }
  runs_.push_back(std::move(run));
  if (runs_.size() > kMostRuns) runs_.pop_front();
}

}  // namespace layerscope::gui
