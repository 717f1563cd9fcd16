#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <opencv2/core/mat.hpp>

#include "tests/support/fake_camera/fake_camera.h"

struct v4l2_buffer;

namespace layerscope::testing {

/// The kernel's side of a USB webcam. A handle is a memory file, so mapping its buffers needs no help.
/// Calls return what the system calls do, with failures as negative error numbers.
class CameraDriver {
 public:
  using Clock = std::chrono::steady_clock;

  static CameraDriver& instance();
  /// Takes no lock and needs no instance, so it may be asked before the library is initialised.
  static bool owns(int descriptor);

  void plug_in(const CameraOptions& options);
  void set_state(CameraState state);
  int open_attempts() const;

  int open(std::string_view path);
  void release(int descriptor);
  int control(int descriptor, uint32_t request, void* argument);
  /// POLLIN, POLLERR, or 0 at the deadline.
  int16_t wait(int descriptor, Clock::time_point deadline);

 private:
  struct Handle {
    bool is_metadata = false;
    bool dead = false;
    bool streaming = false;
    uint32_t format = 0;
    std::deque<uint32_t> queued;
  };

  int capture_control(int descriptor, Handle& handle, uint32_t request, void* argument);
  int dequeue(int descriptor, Handle& handle, v4l2_buffer& buffer);
  int rate_of(const Handle& handle) const;
  std::vector<uint8_t> next_picture(uint32_t format);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  CameraOptions options_;
  CameraState state_ = CameraState::Unplugged;
  std::map<int, Handle> handles_;
  int owner_ = -1;  ///< the handle that holds buffers
  int open_attempts_ = 0;
  cv::Mat scene_;
  int sequence_ = 0;
  Clock::time_point next_frame_;
};

}  // namespace layerscope::testing
