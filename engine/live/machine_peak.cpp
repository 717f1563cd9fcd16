#include "engine/live/machine_peak.h"

#include <algorithm>
#include <limits>

#include "engine/execute/executor.h"
#include "engine/workflow/ranges.h"
#include "engine/workflow/samples.h"

namespace layerscope {
namespace {

op::Weights noise_weights(const Shape& shape) {
  Tensor tensor{shape, std::vector<float>(element_count(shape))};
  fill_with_noise(DataType::Float32, tensor.values, 1);
  return {std::make_shared<const Tensor>(std::move(tensor))};
}

/// `count` copies of one layer in a row.
std::shared_ptr<const Model> chain_model(const Shape& input, const Operation& operation, int count) {
  Model model;
  ValueId value = model.graph.add_input("input", input);
  for (int index = 0; index < count; ++index) value = model.graph.add_layer("layer", "layer", operation, {value});
  model.graph.outputs.push_back({"output", value});
  return std::make_shared<const Model>(std::move(model));
}

double best_macs_per_second(const std::shared_ptr<const Plan>& plan, const Progress& progress) {
  constexpr double kBudgetMs = 250;
  Executor executor(plan);
  fill_with_noise(DataType::Float32, executor.input(), 2);
  double best = 0;
  for (double spent_ms = 0; spent_ms < kBudgetMs; spent_ms += executor.run_ms()) {
    progress("Measuring this machine's peak", 0, 0);
    executor.run();
    for (size_t step = 0; step < plan->steps.size(); ++step) {
      const auto macs = static_cast<double>(plan->steps[step].macs);
      if (macs > 0) best = std::max(best, 1e3 * macs / executor.step_ms()[step]);
    }
  }
  return best;
}

}  // namespace

MachinePeak measure_machine_peak(const EngineOptions& engine, const Progress& progress) {
  constexpr int64_t kChannels = 256;
  constexpr int64_t kDenseWidth = 4096;
  const op::Window point{{1, 1}, {1, 1}, {1, 1}, {0, 0}, {0, 0}};
  const auto pointwise =
      chain_model({1, kChannels, 24, 24}, op::Convolution{point, noise_weights({kChannels, kChannels, 1, 1})}, 3);
  Planner planner(pointwise, engine);
  Recipe int8 = uniform_recipe(pointwise->graph, parse_precision("int8"));
  int8.calibration = calibrate_by_default(*pointwise, planner, progress);

  Planner dense(chain_model({1, kDenseWidth}, op::Dense{noise_weights({kDenseWidth, kDenseWidth})}, 1), engine);
  return {best_macs_per_second(planner.plan({}, PlanPurpose::TimeEachLayer), progress),
          best_macs_per_second(planner.plan(int8, PlanPurpose::TimeEachLayer), progress),
          best_macs_per_second(dense.plan(), progress) * sizeof(float)};
}

}  // namespace layerscope
