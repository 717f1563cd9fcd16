#pragma once

#include "engine/stepped/machines/machine.h"

namespace layerscope::stepped {

/// Counts a machine's cycles, and runs its DMA engine: while one step works, the next step's buffer fills.
class Clock {
 public:
  /// A bandwidth of 0 takes no time.
  Clock(int64_t ddr_bytes_per_cycle, const Heartbeat& heartbeat)
      : ddr_bits_per_cycle_(8 * ddr_bytes_per_cycle), heartbeat_(heartbeat) {}

  Counts counts;

  void tick(Activity activity) {
    constexpr int64_t kCyclesPerBeat = 4096;
    counts.spend(activity, 1);
    if (++step_cycles_ % kCyclesPerBeat == 0) heartbeat_();
  }

  void tick(Activity activity, int64_t cycles) {
    while (cycles-- > 0) tick(activity);
  }

  /// Ends a step that needed `ddr_bits` in its buffer. They came during the step before, which stalled if need be.
  void end_step(int64_t ddr_bits) {
    counts.ddr_bits += ddr_bits;
    for (int64_t left = ddr_bits; left > 0 && ddr_bits_per_cycle_ > 0; left -= ddr_bits_per_cycle_) {
      ++counts.transfer_cycles;
      if (hiding_cycles_-- <= 0) counts.spend(Activity::Ddr, 1);
    }
    hiding_cycles_ = step_cycles_;
    step_cycles_ = 0;
    heartbeat_();
  }

 private:
  int64_t ddr_bits_per_cycle_;
  const Heartbeat& heartbeat_;
  int64_t step_cycles_ = 0;
  int64_t hiding_cycles_ = 0;
};

/// A bus that delivers the same amount in every cycle, and keeps what has not been taken.
class Port {
 public:
  explicit Port(int64_t per_cycle) : per_cycle_(per_cycle) {}

  void deliver() { held_ += per_cycle_; }
  bool holds(int64_t amount) const { return held_ >= amount; }
  void take(int64_t amount) { held_ -= amount; }

 private:
  int64_t per_cycle_;
  int64_t held_ = 0;
};

}  // namespace layerscope::stepped
