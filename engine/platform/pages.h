#pragma once

#include <cstddef>

/// Memory whose misuse ends the program, for checking kernels. Addresses and sizes are multiples of page_size().
namespace layerscope {

enum class PageAccess { Read, ReadWrite };

size_t page_size();

/// Pages that allow no access yet. Throws std::bad_alloc.
void* reserve_pages(size_t size);
void protect_pages(void* start, size_t size, PageAccess access);
/// Takes all that one call of reserve_pages() gave.
void release_pages(void* start, size_t size);

}  // namespace layerscope
