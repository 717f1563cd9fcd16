#pragma once

#include <atomic>
#include <chrono>
#include <span>
#include <vector>

#include "engine/runtime/prepared_kernel.h"
#include "engine/runtime/stall_account.h"
#include "engine/runtime/work_span.h"

namespace layerscope {

/// A kernel bound to its memory.
struct KernelCall {
  const PreparedKernel* kernel = nullptr;
  std::vector<void*> tensors;
  void* shared_scratch = nullptr;
};

/// Runs calls in order within one OpenMP region. Workers wait for finished work, never for each other, so a thread
/// that loses its core holds up only the chunk that it has claimed, and the end of the region.
class Schedule {
 public:
  /// One thread works in each of `thread_scratch`.
  Schedule(std::vector<KernelCall> calls, std::vector<void*> thread_scratch);

  void run() { run_first(calls_.size()); }
  void run_first(size_t calls);

  /// Of the last run. Each call's time starts where the previous one's ends.
  std::span<const double> call_ms() const { return call_ms_; }
  /// Of the last run, thread by thread. A step is a call.
  std::vector<WorkSpan> work_spans() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Phase {
    size_t call;
    int index;
    int64_t items;
    int64_t chunk;
  };
  struct alignas(LS_ALIGNMENT) Counter {
    std::atomic<int64_t> value;
  };
  struct Stretch {
    Clock::time_point start;
    Clock::time_point end;
  };

  void run_alone(size_t phases);
  /// Both return how long the calling thread was stalled by the others.
  Clock::duration run_shared(size_t phases);
  Clock::duration work(size_t phases, int thread);
  int64_t drain_share(size_t phase_index, int owner, int thread);
  void run_items(const Phase& phase, int thread, int64_t first, int64_t end) const;

  std::vector<KernelCall> calls_;
  std::vector<void*> thread_scratch_;
  int threads_;
  StallAccount stalls_;
  std::vector<Phase> phases_;
  bool has_shared_phase_ = false;
  std::vector<Counter> claimed_;   ///< for each phase and thread: items taken from that thread's share
  std::vector<Counter> finished_;  ///< for each phase
  std::vector<Clock::time_point> phase_ends_;
  std::vector<double> call_ms_;
  Clock::time_point run_start_;
  std::vector<Stretch> worked_;  ///< for each thread and phase: when it last had items of it, in whichever run
};

}  // namespace layerscope
