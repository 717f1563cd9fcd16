#include "engine/workflow/stepping.h"

#include "engine/workflow/sample_input.h"

namespace layerscope {

SteppedRun step_model(const Setup& setup, const EngineOptions& engine, const Simulation& simulation,
                      const Progress& progress) {
  Executor executor(Planner(setup.model, engine).plan(setup.recipe, PlanPurpose::InspectTensors));
  feed_sample(*setup.model, {}, executor);
  executor.run();
  return step_through(simulation, executor, progress);
}

}  // namespace layerscope
