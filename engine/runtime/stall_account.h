#pragma once

#include <algorithm>

namespace layerscope {

/// Decides whether a run is worth sharing among threads. A thread that has lost its core to another process stalls a
/// run for a whole time slice, which can be many times the run itself. Stalls are paid from a share of the time spent
/// working; while the account is overdrawn, runs stay on one thread.
class StallAccount {
 public:
  bool allows_threads() const { return balance_ms_ >= 0; }

  void record(double run_ms, double stalled_ms) {
    balance_ms_ = std::min(balance_ms_ + kShare * std::max(run_ms - stalled_ms, 0.0) - stalled_ms, kReserveMs);
    balance_ms_ = std::max(balance_ms_, -kLargestDebtMs);
  }

 private:
  static constexpr double kShare = 0.2;
  /// A single hiccup must not change what a profile measures.
  static constexpr double kReserveMs = 20;
  /// Nor must a long suspension, such as a debugger's, last beyond a moment.
  static constexpr double kLargestDebtMs = 20;

  double balance_ms_ = kReserveMs;
};

}  // namespace layerscope
