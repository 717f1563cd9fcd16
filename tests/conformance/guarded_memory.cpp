#include "tests/conformance/guarded_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace layerscope::conformance {
namespace {

constexpr uint8_t kPoison = 0xFF;

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

uint8_t* map_closed(size_t size) {
  void* memory = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return static_cast<uint8_t*>(memory);
}

}  // namespace

GuardedMemory::GuardedMemory(int64_t size)
    : size_(size),
      page_(sysconf(_SC_PAGESIZE)),
      open_size_(round_up(size_ + LS_SLACK, page_)),
      open_(map_closed(open_size_ + 2 * page_) + page_),
      data_(open_ + open_size_ - round_up(size_ + LS_SLACK, LS_ALIGNMENT)) {
  mprotect(open_, open_size_, PROT_READ | PROT_WRITE);
  std::fill_n(open_, open_size_, kPoison);
}

GuardedMemory::~GuardedMemory() { munmap(open_ - page_, open_size_ + 2 * page_); }

void GuardedMemory::poison() const { std::fill_n(data_, size_, kPoison); }

void GuardedMemory::make_read_only() const { mprotect(open_, open_size_, PROT_READ); }

bool GuardedMemory::margins_are_intact() const {
  const auto poisoned = [](uint8_t byte) { return byte == kPoison; };
  return std::all_of(open_, data_, poisoned) && std::all_of(data_ + size_, open_ + open_size_, poisoned);
}

}  // namespace layerscope::conformance
