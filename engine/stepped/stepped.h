#pragma once

#include <string>
#include <vector>

#include "engine/execute/executor.h"
#include "engine/graph/progress.h"
#include "engine/simulate/simulation.h"

namespace layerscope {

/// How the values that came out of the cores compare with the engine's.
enum class SteppedValues {
  Exact,
  Close,  ///< floats were summed in another order
  Different,
  NotComputed,  ///< the layer was stepped for its timing alone
};

/// "exact", "close", "different" or "timing only".
std::string_view to_string(SteppedValues values);

struct SteppedLayer {
  int64_t cycles = 0;
  bool counts_agree = true;  ///< with the closed form: cycles by activity, traffic, and each core's busy cycles
  SteppedValues values = SteppedValues::NotComputed;

  bool agrees() const { return counts_agree && values != SteppedValues::Different; }
};

struct SteppedRun {
  std::vector<SteppedLayer> layers;
  int64_t cycles = 0;
  double seconds = 0;
  std::string disagreement;  ///< names the first layer that differs; empty if all agree
};

/// Runs every layer cycle by cycle, with the partitions or folding that `simulation` chose, and compares. The executor
/// has run a plan for PlanPurpose::InspectTensors, and `simulation` is of that plan.
SteppedRun step_through(const Simulation& simulation, const Executor& executor,
                        const Progress& progress = ignore_progress);

/// For layers that have only sizes: seeded integers go in, and plain loops say what must come out.
SteppedRun step_through(const Simulation& simulation, const Progress& progress = ignore_progress);

/// Whether the run agrees, and how many layers gave exact values.
std::string summary_of(const SteppedRun& run);

}  // namespace layerscope
