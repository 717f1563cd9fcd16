#include "engine/runtime/schedule.h"

#include <omp.h>

#include <algorithm>
#include <thread>

namespace layerscope {
namespace {

constexpr int64_t kChunksPerThread = 4;
constexpr int kSpinsBeforeYielding = 20000;

void wait_until(const std::atomic<int64_t>& counter, int64_t target) {
  for (int spins = 0; counter.load(std::memory_order_acquire) < target; ++spins) {
    if (spins >= kSpinsBeforeYielding) {
      std::this_thread::yield();
      spins = 0;
    }
  }
}

}  // namespace

Schedule::Schedule(std::vector<KernelCall> calls, std::vector<void*> thread_scratch)
    : calls_(std::move(calls)),
      thread_scratch_(std::move(thread_scratch)),
      threads_(static_cast<int>(thread_scratch_.size())),
      call_ms_(calls_.size()) {
  for (size_t call = 0; call < calls_.size(); ++call) {
    const ls_kernel_info& info = calls_[call].kernel->info();
    for (int index = 0; index < info.phase_count; ++index) {
      const int64_t items = info.phase_items[index];
      const int64_t chunks = threads_ * kChunksPerThread;
      if (items > 0) phases_.push_back({call, index, items, (items + chunks - 1) / chunks});
    }
  }
  claimed_ = std::vector<Counter>(phases_.size() * threads_);
  finished_ = std::vector<Counter>(phases_.size());
  phase_ends_.resize(phases_.size());
}

void Schedule::run_first(size_t calls) {
  const size_t phases = std::ranges::lower_bound(phases_, calls, {}, &Phase::call) - phases_.begin();
  Clock::time_point previous = Clock::now();
  if (threads_ == 1) {
    run_alone(phases);
  } else {
    for (Counter& counter : claimed_) counter.value.store(0, std::memory_order_relaxed);
    for (Counter& counter : finished_) counter.value.store(0, std::memory_order_relaxed);
#pragma omp parallel num_threads(threads_)
    work(phases, omp_get_thread_num());
  }
  // Leaving the region is part of what the caller waits for, so the last call pays for it.
  if (phases > 0) phase_ends_[phases - 1] = Clock::now();

  std::ranges::fill(call_ms_, 0);
  for (size_t index = 0; index < phases_.size(); ++index) {
    const Clock::time_point end = std::max(previous, phase_ends_[index]);
    call_ms_[phases_[index].call] += std::chrono::duration<double, std::milli>(end - previous).count();
    previous = end;
  }
}

void Schedule::run_alone(size_t phases) {
  for (size_t index = 0; index < phases; ++index) {
    run_items(phases_[index], 0, 0, phases_[index].items);
    phase_ends_[index] = Clock::now();
  }
}

void Schedule::work(size_t phases, int thread) {
  for (size_t index = 0; index < phases; ++index) {
    const int64_t items = phases_[index].items;
    // Each thread starts on its own share, which is what it wrote in the phase before and still has in its cache.
    int64_t done = 0;
    if (items > 1 || thread == 0) {
      for (int turn = 0; turn < threads_; ++turn) done += drain_share(index, (thread + turn) % threads_, thread);
    }
    std::atomic<int64_t>& finished = finished_[index].value;
    if (done > 0 && finished.fetch_add(done, std::memory_order_acq_rel) + done == items) {
      phase_ends_[index] = Clock::now();
    } else {
      wait_until(finished, items);
    }
  }
}

int64_t Schedule::drain_share(size_t phase_index, int owner, int thread) {
  const Phase& phase = phases_[phase_index];
  const auto share_start = [&](int64_t share) { return (phase.items * share + threads_ - 1) / threads_; };
  const int64_t start = share_start(owner);
  const int64_t size = share_start(owner + 1) - start;
  std::atomic<int64_t>& claimed = claimed_[phase_index * threads_ + owner].value;

  int64_t done = 0;
  while (claimed.load(std::memory_order_relaxed) < size) {
    const int64_t first = claimed.fetch_add(phase.chunk, std::memory_order_relaxed);
    const int64_t end = std::min(first + phase.chunk, size);
    if (first >= end) break;
    run_items(phase, thread, start + first, start + end);
    done += end - first;
  }
  return done;
}

void Schedule::run_items(const Phase& phase, int thread, int64_t first, int64_t end) const {
  const KernelCall& call = calls_[phase.call];
  call.kernel->run({call.tensors.data(), call.shared_scratch, thread_scratch_[thread]}, phase.index, first, end);
}

}  // namespace layerscope
