#include "product/weight_words.h"

#include <layerscope/huge_pages.h>
#include <layerscope/plugin.h>

#include <algorithm>
#include <mutex>

#include "base/simd.h"

namespace layerscope::cpu {
namespace {

constexpr int64_t kRegionBytes = 32 << 20;

/// It lives as long as any of the weights in it.
struct Region {
  kit::HugePages memory;
  int64_t size;
  int64_t used = 0;
};

std::pair<std::shared_ptr<Region>, std::byte*> take_from_region(int64_t bytes) {
  static std::mutex mutex;
  static std::weak_ptr<Region> latest;
  const std::lock_guard lock(mutex);
  std::shared_ptr<Region> region = latest.lock();
  if (!region || region->used + bytes > region->size) {
    const int64_t size = std::max(bytes, kRegionBytes);
    region = std::make_shared<Region>(Region{kit::allocate_huge_pages(size), size});
    if (bytes < kRegionBytes) latest = region;
  }
  region->used += bytes;
  return {region, region->memory.get() + region->used - bytes};
}

}  // namespace

WeightWords::WeightWords(int64_t size) : size_(size) {
  const int64_t taken = round_up(bytes() + LS_SLACK, LS_ALIGNMENT);
  auto [region, start] = take_from_region(taken);
  std::memset(start, 0, taken);
  words_.reset(reinterpret_cast<uint32_t*>(start), [region = std::move(region), taken](uint32_t* words) {
    kit::discard_pages(reinterpret_cast<std::byte*>(words), taken);
  });
}

}  // namespace layerscope::cpu
