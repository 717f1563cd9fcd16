#pragma once

#include <algorithm>

#include "engine/simulate/simulation.h"

namespace layerscope {

/// A run of double-buffered steps, in which each step's transfer overlaps the work of the step before it. Runs join and
/// repeat in constant time, so a loop nest costs as much as its kinds of step.
class Steps {
 public:
  Steps() = default;

  /// One step. A bandwidth of 0 takes no time.
  Steps(const Counts& work, int64_t ddr_bytes_per_cycle) : counts_(work), empty_(false), last_work_(work.cycles) {
    first_transfer_ = ddr_bytes_per_cycle > 0 ? ceil_div(work.ddr_bits, 8 * ddr_bytes_per_cycle) : 0;
    counts_.transfer_cycles = first_transfer_;
  }

  Steps& then(const Steps& next, int64_t times = 1) {
    if (times == 0 || next.empty_) return *this;
    if (empty_) first_transfer_ = next.first_transfer_;
    counts_.add(next.counts_, times);
    counts_.spend(Activity::Ddr, (empty_ ? 0 : wait_for(next)) + (times - 1) * next.wait_for(next));
    last_work_ = next.last_work_;
    empty_ = false;
    return *this;
  }

  /// Nothing hides the first transfer.
  Counts total() const {
    Counts counts = counts_;
    counts.spend(Activity::Ddr, first_transfer_);
    return counts;
  }

 private:
  int64_t wait_for(const Steps& next) const { return std::max<int64_t>(0, next.first_transfer_ - last_work_); }

  Counts counts_;
  bool empty_ = true;
  int64_t first_transfer_ = 0;
  int64_t last_work_ = 0;
};

struct Block {
  int64_t size;
  bool first;
  bool last;
};

/// A loop over `count` items in blocks of `size`. `steps_of(block)` is asked about the first, one middle and the last.
template <typename StepsOf>
Steps in_blocks(int64_t count, int64_t size, const StepsOf& steps_of) {
  const int64_t blocks = ceil_div(count, size);
  Steps steps = steps_of(Block{std::min(count, size), true, blocks == 1});
  if (blocks > 2) steps.then(steps_of(Block{size, false, false}), blocks - 2);
  if (blocks > 1) steps.then(steps_of(Block{count - (blocks - 1) * size, false, true}));
  return steps;
}

/// The same where only a block's size matters: `steps_of(size)`.
template <typename StepsOf>
Steps in_like_blocks(int64_t count, int64_t size, const StepsOf& steps_of) {
  Steps steps;
  if (count >= size) steps.then(steps_of(size), count / size);
  if (count % size > 0) steps.then(steps_of(count % size));
  return steps;
}

/// How many of 0…count − 1 are `first`, `first + step` and so on.
constexpr int64_t dealt_to(int64_t first, int64_t step, int64_t count) { return ceil_div(count - first, step); }

}  // namespace layerscope
