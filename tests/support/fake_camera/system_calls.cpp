// Stands in for the C library's calls: those on /dev/video* go to the driver, and the rest pass through.

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <string_view>

#include "tests/support/fake_camera/driver.h"

namespace {

using layerscope::testing::CameraDriver;

template <typename Function>
Function* original(Function* /*replacement*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

int with_errno(int result) {
  if (result >= 0) return result;
  errno = -result;
  return -1;
}

int16_t wait_for_frame(int descriptor, int64_t timeout_ms) {
  const auto timeout = timeout_ms < 0 ? std::chrono::hours(1) : std::chrono::milliseconds(timeout_ms);
  return CameraDriver::instance().wait(descriptor, CameraDriver::Clock::now() + timeout);
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  if (std::string_view(path).starts_with("/dev/video")) return with_errno(CameraDriver::instance().open(path));
  va_list arguments;
  va_start(arguments, flags);
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  return original(open, "open")(path, flags, mode);
}

int close(int descriptor) {
  if (CameraDriver::owns(descriptor)) CameraDriver::instance().release(descriptor);
  return original(close, "close")(descriptor);
}

int ioctl(int descriptor, unsigned long request, ...) noexcept {
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (!CameraDriver::owns(descriptor)) return original(ioctl, "ioctl")(descriptor, request, argument);
  return with_errno(CameraDriver::instance().control(descriptor, static_cast<uint32_t>(request), argument));
}

// The C library declares the array as write-only, which it is not.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
int poll(pollfd* polled, nfds_t count, int timeout_ms) {
  if (count != 1 || !CameraDriver::owns(polled->fd)) return original(poll, "poll")(polled, count, timeout_ms);
  polled->revents = wait_for_frame(polled->fd, timeout_ms);
  return polled->revents != 0 ? 1 : 0;
}

int select(int end, fd_set* readable, fd_set* writable, fd_set* failed, timeval* timeout) {
  if (!CameraDriver::owns(end - 1)) return original(select, "select")(end, readable, writable, failed, timeout);
  const int64_t timeout_ms = timeout == nullptr ? -1 : timeout->tv_sec * 1000 + timeout->tv_usec / 1000;
  return wait_for_frame(end - 1, timeout_ms) != 0 ? 1 : 0;
}

}  // extern "C"
