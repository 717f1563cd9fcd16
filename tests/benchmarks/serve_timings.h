#pragma once

#include <chrono>
#include <iostream>

namespace layerscope::benchmarks {

using Clock = std::chrono::steady_clock;

/// The worker's side of workers.py. It first prints the bytes of memory that are not the engine's. Then it answers each
/// line "SECONDS FEWEST" with the milliseconds of every run that starts in that time, and of at least FEWEST.
/// `run` returns its own milliseconds.
template <typename Run>
void serve_own_timings(Run run) {
  run();
  std::cout << 0 << std::endl;
  double seconds = 0;
  int fewest = 0;
  while (std::cin >> seconds >> fewest) {
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    for (int runs = 0; runs < fewest || Clock::now() < end; ++runs) std::cout << run() << ' ';
    std::cout << std::endl;
  }
}

template <typename Run>
void serve_timings(Run run) {
  serve_own_timings([&] {
    const Clock::time_point start = Clock::now();
    run();
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  });
}

}  // namespace layerscope::benchmarks
