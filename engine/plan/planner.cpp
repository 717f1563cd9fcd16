#include "engine/plan/planner.h"

#include <chrono>
#include <map>

#include "engine/graph/error.h"
#include "engine/plan/arena.h"
#include "engine/plan/kernel_selection.h"
#include "engine/plan/plan_summary.h"
#include "engine/platform/machine.h"

namespace layerscope {

struct Planner::State {
  std::shared_ptr<const Model> model;
  SelectionOptions selection;
  FormatCache formats;
  OperationCache operations;
  KernelCache kernels;
  /// The caches hold nothing alive; these do.
  std::map<PlanPurpose, std::shared_ptr<const Plan>> latest;
};

Planner::Planner(std::shared_ptr<const Model> model, const EngineOptions& options) : state_(std::make_unique<State>()) {
  constexpr int kMostThreads = 256;
  if (options.threads < 0 || options.threads > kMostThreads) {
    refuse("The number of threads must be from 1 to ", kMostThreads, ", not ", options.threads);
  }
  state_->model = std::move(model);
  state_->selection = {choose_plugins(options.plugin, options.instruction_set),
                       options.threads > 0 ? options.threads : available_cores()};
}

Planner::~Planner() = default;

std::shared_ptr<const Plan> Planner::plan(const Recipe& recipe, PlanPurpose purpose) {
  const auto start = std::chrono::steady_clock::now();
  const Graph& graph = state_->model->graph;
  SelectionOptions& selection = state_->selection;
  selection.fuse = purpose == PlanPurpose::Speed;

  const EdgeFormats formats = assign_formats(graph, recipe, state_->formats);
  Program program =
      select_kernels(graph, lower(graph, recipe, formats, state_->operations), selection, state_->kernels);
  program.keeps_every_tensor = purpose == PlanPurpose::InspectTensors;

  auto plan = std::make_shared<Plan>(Plan{state_->model, recipe});
  plan->threads = selection.threads;
  plan->instruction_set = selection.plugins.front().instruction_set();
  plan->arena_bytes = place_buffers(graph, program);
  plan->program = std::make_shared<const Program>(std::move(program));
  summarise_program(formats, *plan);
  plan->packing_ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();

  state_->latest[purpose] = plan;
  state_->kernels.forget_unused();
  state_->operations.forget_unused();
  return plan;
}

}  // namespace layerscope
