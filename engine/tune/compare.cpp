#include "engine/tune/compare.h"

#include "engine/execute/sample_keeper.h"
#include "engine/tune/stopwatch.h"
#include "engine/workflow/layer_error.h"

namespace layerscope {

std::vector<ComparedRecipe> compare(const std::shared_ptr<const Model>& model, const std::vector<Recipe>& recipes,
                                    const Samples& samples, const EngineOptions& engine, const Progress& progress) {
  constexpr size_t kInspectedSamples = 4;
  Planner planner(model, engine);
  std::vector<std::shared_ptr<const Plan>> plans;
  for (const Recipe& recipe : recipes) {
    plans.push_back(planner.plan(recipe));
    plans.push_back(planner.plan(recipe, PlanPurpose::TimeEachLayer));
  }
  const std::vector<LeastTimes> times = time_in_turns(plans, *samples.at(0), progress);

  Judge judge(model, samples, engine.threads);
  const Samples inspected = spread_choice(samples, kInspectedSamples);
  Executor exact(planner.plan({}, PlanPurpose::InspectTensors));
  std::vector<ComparedRecipe> compared;
  for (size_t index = 0; index < recipes.size(); ++index) {
    progress("Comparing", index, recipes.size());
    const Plan& unfused = *plans[2 * index + 1];
    ComparedRecipe& side = compared.emplace_back(ComparedRecipe{.activation_bytes = plans[2 * index]->arena_bytes,
                                                                .milliseconds = times[2 * index].total_ms,
                                                                .divergence = judge.judge(recipes[index])});
    const std::vector<double> milliseconds = layer_ms(unfused, times[2 * index + 1]);
    for (const PlannedLayer& layer : unfused.layers) {
      side.layers.push_back({layer.precision, layer.weight_bytes, milliseconds[side.layers.size()]});
      side.weight_bytes += layer.weight_bytes;
    }
    Executor rounded(planner.plan(recipes[index], PlanPurpose::InspectTensors));
    for (const auto& sample : inspected) {
      run_sample(exact, *sample);
      run_sample(rounded, *sample);
      const std::vector<double> ratios = layer_sqnr_db(exact, rounded);
      for (size_t layer = 0; layer < ratios.size(); ++layer) {
        side.layers[layer].sqnr_db += ratios[layer] / static_cast<double>(inspected.size());
      }
    }
  }
  return compared;
}

}  // namespace layerscope
