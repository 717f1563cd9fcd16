#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "engine/live/snapshot.h"

namespace layerscope::gui {

/// The runs that the window has seen lately, across changes of plan.
class RunLog {
 public:
  static constexpr size_t kMostRuns = 600;

  struct Run {
    RunTrace trace;
    /// For each layer, its step or −1. Runs of one plan share it.
    std::shared_ptr<const std::vector<int>> steps;

    /// Of the step that ran a layer, or for −1 of the whole network. NaN for a layer that costs nothing.
    double milliseconds(int layer) const;
  };

  /// Takes the snapshot's last run, unless it has that one.
  void add(const Snapshot& snapshot);
  void clear() { runs_.clear(); }
  const std::deque<Run>& runs() const { return runs_; }

 private:
  std::deque<Run> runs_;
  std::weak_ptr<const Plan> plan_;
};

}  // namespace layerscope::gui
