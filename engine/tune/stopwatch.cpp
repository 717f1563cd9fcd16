#include "engine/tune/stopwatch.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "engine/execute/sample_keeper.h"

namespace layerscope {

std::vector<LeastTimes> time_in_turns(std::span<const std::shared_ptr<const Plan>> plans, const Sample& sample,
                                      const Progress& progress) {
  constexpr int kRounds = 4;
  // A turn's first run finds another plan's weights in the caches.
  constexpr int kFewestRuns = 3;
  constexpr int kMostRuns = 30;
  constexpr double kTurnMs = 25;
  // Beside a run this long, the caches do not matter.
  constexpr double kLongestTurnMs = 500;

  std::vector<LeastTimes> times;
  for (const auto& plan : plans)
    times.push_back({std::vector(plan->steps.size(), std::numeric_limits<double>::infinity())});
  for (int round = 0; round < kRounds; ++round) {
    for (size_t index = 0; index < plans.size(); ++index) {
      progress("Timing", round * plans.size() + index, kRounds * plans.size());
      Executor executor(plans[index]);
      std::vector<double>& least = times[index].step_ms;
      double spent = 0;
      for (int run = 0; run < kMostRuns && spent < (run < kFewestRuns ? kLongestTurnMs : kTurnMs); ++run) {
        run_sample(executor, sample);
        spent += executor.run_ms();
        std::ranges::transform(least, executor.step_ms(), least.begin(), std::ranges::min);
      }
      times[index].total_ms = std::accumulate(least.begin(), least.end(), 0.0);
    }
  }
  return times;
}

std::vector<double> layer_ms(const Plan& plan, const LeastTimes& times) {
  std::vector<double> layers(plan.layers.size());
  for (size_t step = 0; step < plan.steps.size() && !layers.empty(); ++step) {
    layers[std::min<size_t>(plan.steps[step].next_layer, layers.size() - 1)] += times.step_ms[step];
  }
  return layers;
}

}  // namespace layerscope
