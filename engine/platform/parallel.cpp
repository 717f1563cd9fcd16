#include "engine/platform/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "engine/platform/machine.h"

namespace layerscope {

void in_parallel(size_t count, int threads, const std::function<void(size_t index)>& work) {
  if (count == 0) return;
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others(std::min<size_t>(threads > 0 ? threads : available_cores(), count) - 1);
  for (std::future<void>& other : others) other = std::async(std::launch::async, drain);
  drain();
  for (std::future<void>& other : others) other.get();
}

}  // namespace layerscope
