#include "engine/execute/executor.h"

#include <layerscope/huge_pages.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "engine/execute/call_sequence.h"
#include "engine/graph/error.h"
#include "engine/plan/arena.h"
#include "engine/plan/program.h"

namespace layerscope {

struct Executor::State {
  explicit State(std::shared_ptr<const Plan> to_run)
      : plan(std::move(to_run)),
        program(*plan->program),
        graph(plan->model->graph),
        scratch_bytes(aligned_size(program.thread_scratch_bytes) + LS_SLACK),
        memory(zeroed_memory(plan->arena_bytes + LS_SLACK + plan->threads * scratch_bytes)),
        calls(program, {base(), static_cast<size_t>(plan->arena_bytes)}, thread_scratch()) {
    for (const PlacedTensor& tensor : program.tensors) {
      if (tensor.constant != nullptr && tensor.buffer >= 0)
        tensor.stored.encode(tensor.constant->values, at(tensor.buffer));
    }
    calls.upload_constants();
    for (const layerscope::State& state : graph.states) carried.emplace_back(floats(state.previous).size());
  }

  static kit::HugePages zeroed_memory(int64_t bytes) {
    kit::HugePages pages = kit::allocate_huge_pages(bytes);
    std::memset(pages.get(), 0, bytes);
    return pages;
  }

  std::byte* base() const { return memory.get(); }
  void* at(int buffer) { return buffer < 0 ? nullptr : base() + program.buffers[buffer].offset; }

  std::span<float> floats(int tensor) {
    const PlacedTensor& placed = program.tensors[tensor];
    return {static_cast<float*>(at(placed.buffer)), static_cast<size_t>(element_count(placed.stored.shape))};
  }

  void load_carried() {
    for (size_t index = 0; index < carried.size(); ++index) {
      std::ranges::copy(carried[index], floats(graph.states[index].previous).begin());
    }
  }

  std::vector<void*> thread_scratch() {
    std::vector<void*> areas(plan->threads);
    for (int thread = 0; thread < plan->threads; ++thread) {
      areas[thread] = base() + plan->arena_bytes + LS_SLACK + thread * scratch_bytes;
    }
    return areas;
  }

  std::shared_ptr<const Plan> plan;
  const Program& program;
  const Graph& graph;
  int64_t scratch_bytes;
  kit::HugePages memory;
  CallSequence calls;
  /// Kept apart from the arena, because an output or another state may share the memory of a state's tensor.
  std::vector<std::vector<float>> carried;
};

Executor::Executor(std::shared_ptr<const Plan> plan) : state_(std::make_unique<State>(std::move(plan))) {}

Executor::~Executor() = default;

const Plan& Executor::plan() const { return *state_->plan; }

std::span<float> Executor::input(size_t index) { return state_->floats(state_->graph.inputs.at(index).value); }

std::span<const float> Executor::output(size_t index) const {
  return state_->floats(state_->program.outputs.at(index));
}

void Executor::run() {
  State& state = *state_;
  state.load_carried();
  state.calls.run_first(state.program.calls.size());
  for (size_t index = 0; index < state.carried.size(); ++index) {
    std::ranges::copy(state.floats(state.program.next_states[index]), state.carried[index].begin());
  }
}

void Executor::run_through(int layer) {
  const std::vector<Step>& steps = plan().steps;
  const auto later = std::ranges::find_if(
      steps, [&](const Step& step) { return !step.layers.empty() && step.layers.front() > layer; });
  state_->load_carried();
  state_->calls.run_first(later - steps.begin());
}

std::span<const double> Executor::step_ms() const { return state_->calls.call_ms(); }

double Executor::run_ms() const { return std::accumulate(step_ms().begin(), step_ms().end(), 0.0); }

std::vector<WorkSpan> Executor::work_spans() const { return state_->calls.work_spans(); }

const void* Executor::stored_data(ValueId value) const {
  const void* data = state_->at(state_->program.tensors.at(value).buffer);
  if (!state_->program.keeps_every_tensor || data == nullptr) refuse("This plan does not keep that tensor");
  return data;
}

Tensor Executor::read(ValueId value) const {
  if (const auto& constant = state_->graph.values.at(value).constant) return *constant;
  const StoredTensor& stored = state_->program.tensors[value].stored;
  return {state_->graph.shape(value), stored.to_row_major(stored.decode(stored_data(value)))};
}

void Executor::reset_state() {
  for (std::vector<float>& values : state_->carried) std::ranges::fill(values, 0);
}

void Executor::take_state(const Executor& other) {
  if (&other.state_->graph == &state_->graph) state_->carried = other.state_->carried;
}

}  // namespace layerscope
