#pragma once

#include "engine/stepped/stepped.h"
#include "engine/workflow/setup.h"

namespace layerscope {

/// Runs the model on a bundled sample or on noise, then steps every layer through the target of `simulation`, which is
/// of this setup.
SteppedRun step_model(const Setup& setup, const EngineOptions& engine, const Simulation& simulation,
                      const Progress& progress = ignore_progress);

}  // namespace layerscope
