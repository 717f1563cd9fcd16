#include "engine/tune/kernel_times.h"

#include <algorithm>

#include "engine/plan/device_record.h"
#include "engine/platform/machine.h"
#include "engine/tune/stopwatch.h"
#include "engine/workflow/sample_input.h"

namespace layerscope {
namespace {

/// A device costs time to start, so a tie goes to the processor.
constexpr double kClearlyFaster = 0.9;

Sample bundled_sample(const std::shared_ptr<const Plan>& plan) {
  Executor executor(plan);
  feed_sample(*plan->model, {}, executor);
  Sample sample;
  for (size_t index = 0; index < plan->model->graph.inputs.size(); ++index) {
    sample.emplace_back(executor.input(index).begin(), executor.input(index).end());
  }
  return sample;
}

double overhead_around(const Plan& plan, int step, const std::vector<double>& step_ms) {
  double total = 0;
  for (const int direction : {-1, 1}) {
    for (int next = step + direction; next >= 0 && next < std::ssize(step_ms) && plan.steps[next].layers.empty();
         next += direction) {
      total += step_ms[next];
    }
  }
  return total;
}

}  // namespace

std::vector<TimedKernel> time_kernels(const Setup& setup, const EngineOptions& engine, int layer,
                                      const Progress& progress) {
  progress("Planning", 0, 0);
  Planner planner(setup.model, engine);
  const std::shared_ptr<const Plan> current = planner.plan(setup.recipe, PlanPurpose::TimeEachLayer);
  const std::vector<KernelOption> options = planner.kernel_options(setup.recipe, layer);
  std::vector<std::shared_ptr<const Plan>> plans(options.size());
  std::ranges::transform(options, plans.begin(), &KernelOption::plan);
  const std::vector<LeastTimes> times = time_in_turns(plans, bundled_sample(current), progress);

  std::vector<TimedKernel> timed;
  for (size_t index = 0; index < options.size(); ++index) {
    const auto& [pin, kernel, plan] = options[index];
    const int step = plan->layers[layer].step;
    const int current_step = current->layers[layer].step;
    timed.push_back({pin, kernel, current_step >= 0 && kernel == current->steps[current_step].kernel,
                     times[index].step_ms[step], overhead_around(*plan, step, times[index].step_ms),
                     times[index].total_ms});
  }
  std::ranges::stable_sort(timed, {}, [](const TimedKernel& entry) { return entry.layer_ms + entry.overhead_ms; });
  return timed;
}

std::vector<TimedDevice> measure_devices(const Setup& setup, const EngineOptions& engine, const Progress& progress) {
  Recipe recipe = setup.recipe;
  recipe.kernels.clear();
  const auto plan_on = [&](const std::string& plugin) {
    return Planner(setup.model, {engine.threads, plugin}).plan(recipe);
  };
  const std::shared_ptr<const Plan> on_processor = plan_on("cpu");
  const Sample sample = bundled_sample(on_processor);
  const auto milliseconds_of = [&](const std::shared_ptr<const Plan>& plan) {
    return time_in_turns({&plan, 1}, sample, progress)[0].total_ms;
  };

  std::vector<TimedDevice> timed{{"cpu", processor_name(), milliseconds_of(on_processor)}};
  const std::vector<Device> devices = installed_devices();
  size_t fastest = 0;
  double time_to_beat = kClearlyFaster * timed[0].network_ms;
  for (const Device& device : devices) {
    TimedDevice& entry = timed.emplace_back(TimedDevice{device.plugin.label(), device.name});
    progress("Planning", std::ssize(timed) - 2, std::ssize(devices));
    try {
      const std::shared_ptr<const Plan> plan = plan_on(entry.plugin);
      if (plan->device.empty()) refuse("It runs none of these layers");
      entry.network_ms = milliseconds_of(plan);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      entry.refusal = error.what();
    }
    if (entry.refusal.empty() && entry.network_ms < time_to_beat) {
      fastest = timed.size() - 1;
      time_to_beat = entry.network_ms;
    }
  }
  timed[fastest].is_default = true;
  record_device(setup.model->graph, recipe, on_processor->threads, fastest > 0 ? &devices[fastest - 1] : nullptr);
  return timed;
}

}  // namespace layerscope
