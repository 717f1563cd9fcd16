#include "engine/plan/planner.h"

#include <chrono>
#include <map>

#include "engine/graph/error.h"
#include "engine/plan/arena.h"
#include "engine/plan/device_record.h"
#include "engine/plan/kernel_selection.h"
#include "engine/plan/pin_resolver.h"
#include "engine/plan/plan_summary.h"
#include "engine/plan/transfers.h"
#include "engine/platform/machine.h"

namespace layerscope {

struct Planner::State {
  std::shared_ptr<const Model> model;
  std::vector<Plugin> plugins;
  int threads;
  bool takes_fastest;
  PinResolver pins{plugins};
  FormatCache formats;
  OperationCache operations;
  KernelCache kernels;
  /// The caches hold nothing alive; these do.
  std::map<PlanPurpose, std::shared_ptr<const Plan>> latest;

  std::shared_ptr<const Plan> make_plan(const Recipe& recipe, const EdgeFormats& assigned, PlanPurpose purpose,
                                        std::chrono::steady_clock::time_point start);

  /// Does without a device that fails, unless the options name it: a pin or a measurement is only a wish.
  Program select(const LoweredGraph& lowered, SelectionOptions& selection, std::map<int, std::string>& unmet_pins) {
    while (true) {
      try {
        return select_kernels(model->graph, lowered, selection, kernels);
      } catch (const DeviceError& error) {
        if (plugins[0].label() == error.label) throw;
        std::erase_if(selection.plugins, [&](const Plugin& plugin) { return plugin.label() == error.label; });
        std::erase_if(selection.pins, [&](const auto& pin) {
          return pin.second.plugin.label() == error.label && unmet_pins.emplace(pin.first, error.what()).second;
        });
      }
    }
  }
};

Planner::Planner(std::shared_ptr<const Model> model, const EngineOptions& options) {
  constexpr int kMostThreads = 256;
  if (options.threads < 0 || options.threads > kMostThreads) {
    refuse("The number of threads must be from 1 to ", kMostThreads, ", not ", options.threads);
  }
  state_ = std::make_unique<State>(State{std::move(model), choose_plugins(options.plugin, options.instruction_set),
                                         options.threads > 0 ? options.threads : available_cores(),
                                         options.plugin.empty() && options.instruction_set.empty()});
}

Planner::~Planner() = default;

std::shared_ptr<const Plan> Planner::plan(const Recipe& recipe, PlanPurpose purpose) {
  const auto start = std::chrono::steady_clock::now();
  return state_->make_plan(recipe, assign_formats(state_->model->graph, recipe, state_->formats), purpose, start);
}

std::shared_ptr<const Plan> Planner::plan_with_formats(const Recipe& recipe, const EdgeFormats& formats,
                                                       PlanPurpose purpose) {
  return state_->make_plan(recipe, formats, purpose, std::chrono::steady_clock::now());
}

std::shared_ptr<const Plan> Planner::State::make_plan(const Recipe& recipe, const EdgeFormats& assigned,
                                                      PlanPurpose purpose,
                                                      std::chrono::steady_clock::time_point start) {
  const Graph& graph = model->graph;
  ResolvedPins resolved = pins.resolve(graph, recipe);
  SelectionOptions selection{plugins, threads, purpose == PlanPurpose::Speed, std::move(resolved.sources)};
  // Ranges and fitted weights come from plans that inspect, and must not depend on a measurement.
  if (takes_fastest && purpose != PlanPurpose::InspectTensors) {
    if (const std::optional<Plugin> device = recorded_device(graph, recipe, threads)) {
      selection.plugins.insert(selection.plugins.begin(), *device);
    }
  }

  Program program = select(lower(graph, recipe, assigned, operations), selection, resolved.unmet);
  program.keeps_every_tensor = purpose == PlanPurpose::InspectTensors;
  program.unmet_pins.merge(resolved.unmet);
  add_transfers(graph, program);

  auto plan = std::make_shared<Plan>(Plan{model, recipe});
  plan->threads = selection.threads;
  plan->instruction_set = std::ranges::find_if(plugins, [](const Plugin& plugin) {
                            return plugin.name() == "cpu" || plugin.name() == "reference";
                          })->instruction_set();
  plan->arena_bytes = place_buffers(graph, program);
  plan->program = std::make_shared<const Program>(std::move(program));
  summarise_program(assigned, *plan);
  plan->packing_ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();

  latest[purpose] = plan;
  kernels.forget_unused();
  operations.forget_unused();
  return plan;
}

std::vector<KernelOption> Planner::kernel_options(const Recipe& recipe, int layer) {
  const std::string& name = state_->model->graph.layers.at(layer).name;
  std::vector<KernelOption> options;
  Recipe pinned = recipe;
  for (const std::string& plugin : state_->pins.choices()) {
    for (KernelPin pin{plugin}; pin.variant <= kMostKernelVariants; ++pin.variant) {
      pinned.kernels[name] = pin;
      std::shared_ptr<const Plan> tried = plan(pinned, PlanPurpose::TimeEachLayer);
      const PlannedLayer& planned = tried->layers[layer];
      if (planned.step < 0) return {};
      if (!planned.unmet_pin.empty()) break;
      const std::string& kernel = tried->steps[planned.step].kernel;
      if (std::ranges::count(options, kernel, &KernelOption::kernel) == 0) options.push_back({pin, kernel, tried});
    }
  }
  return options;
}

}  // namespace layerscope
