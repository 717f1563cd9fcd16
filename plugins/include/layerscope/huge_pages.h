#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

/// Memory that is streamed on every run. Huge pages spare it most address translations, which is worth 3 to 12%.
namespace layerscope::kit {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

struct ReleaseHugePages {
  size_t bytes = 0;

  void operator()(std::byte* memory) const {
#ifdef __linux__
    // The heap may keep these addresses, and each small block put there would bring in a whole huge page.
    madvise(memory, bytes, MADV_NOHUGEPAGE);
#endif
    ::operator delete (memory, std::align_val_t{kHugePageBytes});
  }
};
using HugePages = std::unique_ptr<std::byte, ReleaseHugePages>;

/// Uninitialised. Pages count as memory in use only once they are touched.
inline HugePages allocate_huge_pages(size_t bytes) {
  const size_t whole_pages = (bytes + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
  HugePages memory(static_cast<std::byte*>(::operator new (whole_pages, std::align_val_t{kHugePageBytes})),
                   {whole_pages});
#ifdef __linux__
  madvise(memory.get(), whole_pages, MADV_HUGEPAGE);
#endif
  return memory;
}

/// Gives the system back what it can of a part of such memory. Its contents are lost.
inline void discard_pages([[maybe_unused]] std::byte* from, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  constexpr size_t kLargestSmallPage = size_t{64} << 10;
  void* start = from;
  if (std::align(kLargestSmallPage, kLargestSmallPage, start, bytes) != nullptr) {
    const size_t whole_pages = bytes / kLargestSmallPage * kLargestSmallPage;
    // Otherwise the system fills the gaps again later, to make huge pages of their neighbours.
    madvise(start, whole_pages, MADV_NOHUGEPAGE);
    madvise(start, whole_pages, MADV_DONTNEED);
  }
#endif
}

}  // namespace layerscope::kit
