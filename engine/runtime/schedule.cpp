#include "engine/runtime/schedule.h"

#include <omp.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace layerscope {
namespace {

constexpr int64_t kChunksPerThread = 4;
constexpr int kSpinsBeforeYielding = 20000;
/// Threads that have their cores do not keep each other waiting this long.
constexpr std::chrono::microseconds kStall{300};

std::chrono::nanoseconds stall_since(std::chrono::steady_clock::time_point start) {
  const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
  return waited > kStall ? waited : std::chrono::nanoseconds::zero();
}

/// Returns the wait if it was a stall.
std::chrono::nanoseconds wait_until(const std::atomic<int64_t>& counter, int64_t target) {
  const auto arrives_while_spinning = [&] {
    for (int spins = 0; spins < kSpinsBeforeYielding; ++spins) {
      if (counter.load(std::memory_order_acquire) >= target) return true;
    }
    return false;
  };
  if (arrives_while_spinning()) return {};
  const auto start = std::chrono::steady_clock::now();
  while (!arrives_while_spinning()) std::this_thread::yield();
  return stall_since(start);
}

double in_ms(std::chrono::nanoseconds time) { return std::chrono::duration<double, std::milli>(time).count(); }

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
      has_shared_phase_ |= items > 1 && threads_ > 1;
    }
  }
  claimed_ = std::vector<Counter>(phases_.size() * threads_);
  finished_ = std::vector<Counter>(phases_.size());
  phase_ends_.resize(phases_.size());
  worked_.resize(threads_ * phases_.size());
}

void Schedule::run_first(size_t calls) {
  const size_t phases = std::ranges::lower_bound(phases_, calls, {}, &Phase::call) - phases_.begin();
  const Clock::time_point start = run_start_ = Clock::now();
  Clock::duration stalled{};
  if (has_shared_phase_ && stalls_.allows_threads()) {
    stalled = run_shared(phases);
  } else {
    run_alone(phases);
  }
  // Leaving the region is part of what the caller waits for, so the last call pays for it.
  if (phases > 0) phase_ends_[phases - 1] = Clock::now();

  std::ranges::fill(call_ms_, 0);
  Clock::time_point previous = start;
  for (size_t index = 0; index < phases_.size(); ++index) {
    const Clock::time_point end = std::max(previous, phase_ends_[index]);
    call_ms_[phases_[index].call] += in_ms(end - previous);
    previous = end;
  }
  stalls_.record(in_ms(previous - start), in_ms(stalled));
}

std::vector<WorkSpan> Schedule::work_spans() const {
  std::vector<WorkSpan> spans;
  for (size_t index = 0; index < worked_.size(); ++index) {
    const auto [start, end] = worked_[index];
    if (end <= run_start_) continue;
    spans.push_back({static_cast<int>(index / phases_.size()), static_cast<int>(phases_[index % phases_.size()].call),
                     in_ms(start - run_start_), in_ms(end - run_start_)});
  }
  return spans;
}

void Schedule::run_alone(size_t phases) {
  for (size_t index = 0; index < phases; ++index) {
    run_items(phases_[index], 0, 0, phases_[index].items);
    phase_ends_[index] = Clock::now();
    worked_[index] = {index == 0 ? run_start_ : phase_ends_[index - 1], phase_ends_[index]};
  }
}

Schedule::Clock::duration Schedule::run_shared(size_t phases) {
  for (Counter& counter : claimed_) counter.value.store(0, std::memory_order_relaxed);
  for (Counter& counter : finished_) counter.value.store(0, std::memory_order_relaxed);
  const Clock::time_point start = Clock::now();
  Clock::duration stalled{};
  Clock::time_point done;
#pragma omp parallel num_threads(threads_)
  if (const int thread = omp_get_thread_num(); thread == 0) {
    stalled = stall_since(start);
    stalled += work(phases, thread);
    done = Clock::now();
  } else {
    work(phases, thread);
  }
  return stalled + stall_since(done);
}

Schedule::Clock::duration Schedule::work(size_t phases, int thread) {
  Clock::duration stalled{};
  Clock::time_point now = Clock::now();
  for (size_t index = 0; index < phases; ++index) {
    const int64_t items = phases_[index].items;
    // Each thread starts on its own share, which is what it wrote in the phase before and still has in its cache.
    int64_t done = 0;
    if (items > 1 || thread == 0) {
      for (int turn = 0; turn < threads_; ++turn) done += drain_share(index, (thread + turn) % threads_, thread);
    }
    std::atomic<int64_t>& finished = finished_[index].value;
    const bool is_last = done > 0 && finished.fetch_add(done, std::memory_order_acq_rel) + done == items;
    // The thread that the others wait for reads the clock once, for both purposes.
    const Clock::time_point start = std::exchange(now, Clock::now());
    if (done > 0) worked_[thread * phases_.size() + index] = {start, now};
    if (is_last) {
      phase_ends_[index] = now;
    } else {
      stalled += wait_until(finished, items);
      now = Clock::now();
    }
  }
  return stalled;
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
