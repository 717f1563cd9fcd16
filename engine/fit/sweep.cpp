#include "engine/fit/sweep.h"

#include <algorithm>
#include <cstring>

#include "engine/platform/parallel.h"
#include "engine/runtime/schedule.h"

namespace layerscope {
namespace {

std::shared_ptr<void> allocate(int64_t bytes) {
  static constexpr std::align_val_t kAlignment{LS_ALIGNMENT};
  return {operator new(bytes + LS_SLACK, kAlignment), [](void* memory) { operator delete(memory, kAlignment); }};
}

}  // namespace

Sweep::Sweep(std::shared_ptr<const Plan> plan, const Samples& samples, int threads)
    : plan_(std::move(plan)), threads_(threads), last_use_(program().buffers.size()) {
  for (size_t call = 0; call < program().calls.size(); ++call) {
    for (const int tensor : program().calls[call].tensors) last_use_[program().tensors[tensor].buffer] = call;
  }
  std::vector<Memory> common(program().buffers.size());
  const auto give_memory = [&](const PlacedTensor& tensor, std::vector<Memory>& buffers) {
    return (buffers[tensor.buffer] = allocate(program().buffers[tensor.buffer].bytes)).get();
  };
  const auto clear = [&](const PlacedTensor& tensor) {
    return std::memset(give_memory(tensor, common), 0, tensor.stored.bytes());
  };
  for (const PlacedTensor& tensor : program().tensors) {
    if (tensor.constant != nullptr && tensor.buffer >= 0) tensor.stored.encode(tensor.constant->values, clear(tensor));
  }
  const Graph& graph = plan_->model->graph;
  for (const State& state : graph.states) clear(program().tensors[state.previous]);

  for (const auto& sample : samples) {
    std::vector<Memory>& buffers = memory_.emplace_back(common);
    for (size_t index = 0; index < graph.inputs.size(); ++index) {
      void* data = give_memory(program().tensors[graph.inputs[index].value], buffers);
      std::ranges::copy((*sample)[index], static_cast<float*>(data));
    }
  }
}

void Sweep::advance_to(int layer) {
  const size_t end = plan_->layers[layer].step;
  in_parallel(memory_.size(), threads_, [&](size_t sample) { run_calls(end, memory_[sample]); });
  next_call_ = end;
}

void Sweep::run_calls(size_t end, std::vector<Memory>& buffers) const {
  const Memory thread_scratch = allocate(program().thread_scratch_bytes);
  for (size_t index = next_call_; index < end; ++index) {
    const Call& call = program().calls[index];
    const Memory shared_scratch = allocate(call.kernel->info().shared_scratch_bytes);
    KernelCall bound{call.kernel.get(), {}, shared_scratch.get()};
    for (const int tensor : call.tensors) {
      const int buffer = program().tensors[tensor].buffer;
      if (!buffers[buffer]) buffers[buffer] = allocate(program().buffers[buffer].bytes);
      bound.tensors.push_back(buffers[buffer].get());
    }
    Schedule({std::move(bound)}, {thread_scratch.get()}).run();
    for (const int tensor : call.tensors) {
      const int buffer = program().tensors[tensor].buffer;
      if (last_use_[buffer] == index) buffers[buffer].reset();
    }
  }
}

const PlacedTensor& Sweep::placed_input(size_t slot) const {
  return program().tensors[program().calls[next_call_].nodes[0].inputs[slot]];
}

const StoredTensor& Sweep::input(size_t slot) const { return placed_input(slot).stored; }

const void* Sweep::input_data(size_t slot, size_t sample) const {
  return memory_[sample][placed_input(slot).buffer].get();
}

}  // namespace layerscope
