#pragma once

#include <chrono>
#include <iostream>

namespace layerscope::benchmarks {

/// The worker's side of workers.py. It first prints the bytes of memory that are not the engine's. Then it answers each
/// line "SECONDS FEWEST" with the milliseconds of every run that starts in that time, and of at least FEWEST.
template <typename Run>
void serve_timings(Run run) {
  using Clock = std::chrono::steady_clock;
  run();
  std::cout << 0 << std::endl;
  double seconds = 0;
  int fewest = 0;
  while (std::cin >> seconds >> fewest) {
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    for (int runs = 0; runs < fewest || Clock::now() < end; ++runs) {
      const Clock::time_point start = Clock::now();
      run();
      std::cout << std::chrono::duration<double, std::milli>(Clock::now() - start).count() << ' ';
    }
    std::cout << std::endl;
  }
}

}  // namespace layerscope::benchmarks
