#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "engine/plan/program.h"
#include "engine/runtime/device.h"
#include "engine/runtime/schedule.h"

namespace layerscope {

/// A program's calls, bound to an arena and to its mirrors on devices. They run in stretches, each wholly on the host
/// or on one device, so the host waits for a device only where it needs a result.
class CallSequence {
 public:
  CallSequence(const Program& program, std::span<std::byte> arena, const std::vector<void*>& thread_scratch);

  /// Once, when the arena holds them.
  void upload_constants();
  void run_first(size_t calls);

  /// Of the last run. They add up to the time that it took.
  std::span<const double> call_ms() const { return call_ms_; }
  /// A device's calls count as thread 0's, which waits for them.
  std::vector<WorkSpan> work_spans() const;

 private:
  struct Stretch {
    size_t first_call = 0;
    size_t calls = 0;
    std::optional<Schedule> on_host;
    DeviceQueue* queue = nullptr;
    int first_command = 0;
  };

  std::byte* address_of(int buffer) const;
  int64_t offset_of(int buffer) const;
  std::vector<KernelCall> bound_to_arena(std::span<const Call> calls) const;
  DeviceQueue& queue_for(const Plugin& device);
  void record(const Call& call, DeviceQueue& queue) const;
  void record_copy(ls_direction direction, int tensor, DeviceQueue& queue) const;
  static void run_on_device(const Stretch& stretch, std::span<double> milliseconds);

  const Program& program_;
  std::span<std::byte> arena_;
  std::deque<DeviceQueue> queues_;
  std::deque<Stretch> stretches_;
  std::vector<double> call_ms_;
};

}  // namespace layerscope
