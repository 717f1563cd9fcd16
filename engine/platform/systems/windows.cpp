#define WIN32_LEAN_AND_MEAN
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>
#include <system_error>

#include "engine/graph/error.h"
#include "engine/platform/machine.h"
#include "engine/platform/pages.h"
#include "engine/platform/shared_library.h"
#include "engine/platform/system.h"

namespace layerscope {

std::filesystem::path program_path() {
  constexpr DWORD kLongestPath = 32768;
  std::wstring path(kLongestPath, L'\0');
  static const wchar_t inside = 0;
  HMODULE holder = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, &inside,
                     &holder);
  path.resize(GetModuleFileNameW(holder, path.data(), kLongestPath));
  return path;
}

std::error_code obstacle_to_reading(const std::filesystem::path& path) {
  return {_waccess(path.c_str(), R_OK) == 0 ? 0 : errno, std::generic_category()};
}

void flush_to_disk(const std::filesystem::path& path) {
  const int file = _wopen(path.c_str(), _O_WRONLY | _O_BINARY);
  if (file < 0) return;
  _commit(file);
  _close(file);
}

bool error_output_is_terminal() { return _isatty(_fileno(stderr)) != 0; }

void set_environment_default(const char* name, const char* value) {
  if (std::getenv(name) == nullptr) _putenv_s(name, value);
}

int available_cores() {
  DWORD_PTR of_process = 0;
  DWORD_PTR of_system = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &of_process, &of_system);
  return std::max(std::popcount(of_process), 1);
}

void* load_symbol(const std::filesystem::path& library, const char* name) {
  // Otherwise a broken file opens a message box.
  DWORD error_mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &error_mode);
  const HMODULE handle = LoadLibraryW(std::filesystem::absolute(library).c_str());
  const FARPROC symbol = handle != nullptr ? GetProcAddress(handle, name) : nullptr;
  const auto error = static_cast<int>(GetLastError());
  SetThreadErrorMode(error_mode, nullptr);
  if (symbol == nullptr)
    refuse("Cannot load a plugin: ", library.string(), ": ", std::system_category().message(error));
  return reinterpret_cast<void*>(symbol);
}

size_t page_size() {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return system.dwPageSize;
}

void* reserve_pages(size_t size) {
  void* start = VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_NOACCESS);
  if (start == nullptr) throw std::bad_alloc();
  return start;
}

void protect_pages(void* start, size_t size, PageAccess access) {
  DWORD before = 0;
  if (!VirtualProtect(start, size, access == PageAccess::Read ? PAGE_READONLY : PAGE_READWRITE, &before)) {
    throw std::bad_alloc();
  }
}

void release_pages(void* start, size_t /*size*/) { VirtualFree(start, 0, MEM_RELEASE); }

}  // namespace layerscope
