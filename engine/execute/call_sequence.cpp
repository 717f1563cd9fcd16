#include "engine/execute/call_sequence.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <set>

namespace layerscope {
namespace {

bool run_in_one_place(const Call& left, const Call& right) {
  const Plugin* first = left.device();
  const Plugin* second = right.device();
  return first != nullptr && second != nullptr ? *first == *second : first == second;
}

}  // namespace

CallSequence::CallSequence(const Program& program, std::span<std::byte> arena, const std::vector<void*>& thread_scratch)
    : program_(program), arena_(arena), call_ms_(program.calls.size()) {
  for (auto first = program.calls.begin(); first != program.calls.end();) {
    const auto end =
        std::find_if_not(first, program.calls.end(), [&](const Call& call) { return run_in_one_place(*first, call); });
    const std::span<const Call> calls(first, end);
    Stretch& stretch = stretches_.emplace_back();
    stretch.first_call = first - program.calls.begin();
    stretch.calls = calls.size();
    if (const Plugin* device = first->device()) {
      stretch.queue = &queue_for(*device);
      stretch.first_command = stretch.queue->command_count();
      for (const Call& call : calls) record(call, *stretch.queue);
    } else {
      stretch.on_host.emplace(bound_to_arena(calls), thread_scratch);
    }
    first = end;
  }
}

void CallSequence::upload_constants() {
  for (DeviceQueue& queue : queues_) {
    std::set<int> buffers_read;
    for (const Call& call : program_.calls) {
      if (call.device() == nullptr || *call.device() != queue.device()) continue;
      for (const int tensor : call.tensors) buffers_read.insert(program_.tensors[tensor].buffer);
    }
    const int first = queue.command_count();
    for (int tensor = 0; tensor < std::ssize(program_.tensors); ++tensor) {
      const PlacedTensor& placed = program_.tensors[tensor];
      if (placed.constant != nullptr && placed.buffer >= 0 && buffers_read.contains(placed.buffer)) {
        record_copy(LS_UPLOAD, tensor, queue);
      }
    }
    std::vector<double> milliseconds(queue.command_count() - first);
    queue.run(first, milliseconds);
  }
}

void CallSequence::run_first(size_t calls) {
  std::ranges::fill(call_ms_, 0);
  for (Stretch& stretch : stretches_) {
    if (stretch.first_call >= calls) break;
    const std::span<double> milliseconds(&call_ms_[stretch.first_call],
                                         std::min(stretch.calls, calls - stretch.first_call));
    if (stretch.on_host) {
      stretch.on_host->run_first(milliseconds.size());
      std::ranges::copy(stretch.on_host->call_ms().first(milliseconds.size()), milliseconds.begin());
    } else {
      run_on_device(stretch, milliseconds);
    }
  }
}

std::vector<WorkSpan> CallSequence::work_spans() const {
  std::vector<double> starts(call_ms_.size() + 1);
  std::partial_sum(call_ms_.begin(), call_ms_.end(), starts.begin() + 1);
  std::vector<WorkSpan> spans;
  for (const Stretch& stretch : stretches_) {
    const auto first = static_cast<int>(stretch.first_call);
    if (stretch.on_host && starts[first + stretch.calls] > starts[first]) {
      for (const auto& [thread, step, start_ms, end_ms] : stretch.on_host->work_spans()) {
        spans.push_back({thread, first + step, starts[first] + start_ms, starts[first] + end_ms});
      }
    }
    for (int call = first; !stretch.on_host && call < first + stretch.calls; ++call) {
      if (call_ms_[call] > 0) spans.push_back({0, call, starts[call], starts[call + 1]});
    }
  }
  std::ranges::stable_sort(spans, {}, &WorkSpan::thread);
  return spans;
}

void CallSequence::run_on_device(const Stretch& stretch, std::span<double> milliseconds) {
  const auto start = std::chrono::steady_clock::now();
  stretch.queue->run(stretch.first_command, milliseconds);
  const std::chrono::duration<double, std::milli> waited = std::chrono::steady_clock::now() - start;
  // Hearing that the device has finished is part of what the caller waits for, so the last call pays for it.
  milliseconds.back() += std::max(0.0, waited.count() - std::reduce(milliseconds.begin(), milliseconds.end()));
}

int64_t CallSequence::offset_of(int buffer) const { return buffer < 0 ? -1 : program_.buffers[buffer].offset; }

std::byte* CallSequence::address_of(int buffer) const {
  return buffer < 0 ? nullptr : arena_.data() + offset_of(buffer);
}

std::vector<KernelCall> CallSequence::bound_to_arena(std::span<const Call> calls) const {
  std::vector<KernelCall> bound;
  for (const Call& call : calls) {
    bound.push_back({call.kernel.get(), {}, address_of(call.shared_scratch)});
    for (const int tensor : call.tensors) bound.back().tensors.push_back(address_of(program_.tensors[tensor].buffer));
  }
  return bound;
}

DeviceQueue& CallSequence::queue_for(const Plugin& device) {
  const auto open = std::ranges::find(queues_, device, &DeviceQueue::device);
  return open != queues_.end() ? *open : queues_.emplace_back(device, std::ssize(arena_) + LS_SLACK);
}

void CallSequence::record(const Call& call, DeviceQueue& queue) const {
  if (call.transfer) {
    record_copy(call.transfer->direction, call.tensors[0], queue);
    return;
  }
  std::vector<int64_t> offsets;
  offsets.reserve(call.tensors.size());
  for (const int tensor : call.tensors) offsets.push_back(offset_of(program_.tensors[tensor].buffer));
  queue.add_kernel(*call.kernel, offsets, offset_of(call.shared_scratch));
}

void CallSequence::record_copy(ls_direction direction, int tensor, DeviceQueue& queue) const {
  const int buffer = program_.tensors[tensor].buffer;
  queue.add_copy(direction, offset_of(buffer), address_of(buffer), program_.buffers[buffer].bytes);
}

}  // namespace layerscope
