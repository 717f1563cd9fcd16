// What Linux and macOS share.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <new>

#include "engine/graph/error.h"
#include "engine/platform/pages.h"
#include "engine/platform/shared_library.h"
#include "engine/platform/system.h"

namespace layerscope {

std::error_code obstacle_to_reading(const std::filesystem::path& path) {
  return {access(path.c_str(), R_OK) == 0 ? 0 : errno, std::generic_category()};
}

void flush_to_disk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  fsync(file);
  close(file);
}

bool error_output_is_terminal() { return isatty(STDERR_FILENO) != 0; }

void set_environment_default(const char* name, const char* value) { setenv(name, value, 0); }

void* load_symbol(const std::filesystem::path& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) refuse("Cannot load a plugin: ", dlerror());
  return symbol;
}

size_t page_size() { return sysconf(_SC_PAGESIZE); }

void* reserve_pages(size_t size) {
  void* start = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return start;
}

void protect_pages(void* start, size_t size, PageAccess access) {
  if (mprotect(start, size, access == PageAccess::Read ? PROT_READ : PROT_READ | PROT_WRITE) != 0) {
    throw std::bad_alloc();
  }
}

void release_pages(void* start, size_t size) { munmap(start, size); }

}  // namespace layerscope
