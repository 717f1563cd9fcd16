#include "engine/conformance/guarded_memory.h"

#include <algorithm>

#include "engine/platform/pages.h"

namespace layerscope::conformance {
namespace {

constexpr uint8_t kPoison = 0xFF;

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

GuardedMemory::GuardedMemory(int64_t size)
    : size_(size),
      page_(page_size()),
      open_size_(round_up(size_ + LS_SLACK, page_)),
      open_(static_cast<uint8_t*>(reserve_pages(open_size_ + 2 * page_)) + page_),
      data_(open_ + open_size_ - round_up(size_ + LS_SLACK, LS_ALIGNMENT)) {
  protect_pages(open_, open_size_, PageAccess::ReadWrite);
  std::fill_n(open_, open_size_, kPoison);
}

GuardedMemory::~GuardedMemory() { release_pages(open_ - page_, open_size_ + 2 * page_); }

void GuardedMemory::poison() const { std::fill_n(data_, size_, kPoison); }

void GuardedMemory::make_read_only() const { protect_pages(open_, open_size_, PageAccess::Read); }

bool GuardedMemory::margins_are_intact() const {
  const auto poisoned = [](uint8_t byte) { return byte == kPoison; };
  return std::all_of(open_, data_, poisoned) && std::all_of(data_ + size_, open_ + open_size_, poisoned);
}

}  // namespace layerscope::conformance
