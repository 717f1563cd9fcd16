#pragma once

#include "engine/graph/progress.h"
#include "engine/plan/planner.h"

namespace layerscope {

/// The best that the engine's own kernels reach on this machine: the roofs of a roofline.
struct MachinePeak {
  double fp32_macs_per_second = 0;  ///< a pointwise convolution that fits the cache
  double int8_macs_per_second = 0;
  double bytes_per_second = 0;  ///< a dense layer whose 64 MB of weights do not
};

/// Takes the fastest of many runs, so that work beside it matters little. It takes about a second.
MachinePeak measure_machine_peak(const EngineOptions& engine, const Progress& progress);

}  // namespace layerscope
