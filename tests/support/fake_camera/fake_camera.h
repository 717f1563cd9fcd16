#pragma once

#include <string>

namespace layerscope::testing {

enum class CameraState {
  Working,
  Moved,      ///< works, as /dev/video2
  Stalled,    ///< opens, but sends no frames
  Busy,       ///< another program streams from it
  Forbidden,  ///< the user may not open it
  Unplugged,  ///< gone; handles that were open stay dead when it returns
};

struct CameraOptions {
  std::string picture;  ///< an image file, which sways a little; empty shows red, green and blue bars
  int yuyv_rate = 30;
  int mjpg_rate = 30;
};

/// While one exists, /dev/video0 is a 640×480 webcam and /dev/video1 its metadata device, down to the system calls that
/// OpenCV makes. A program that links `layerscope_fake_camera` sees no real camera. For any other program:
///
///     LD_PRELOAD=build/tests/liblayerscope_fake_camera.so LAYERSCOPE_FAKE_CAMERA=picture.jpg build/bin/layerscope
class FakeCamera {
 public:
  static constexpr const char* kName = "Fake Camera";

  explicit FakeCamera(const CameraOptions& options = {});
  ~FakeCamera();
  FakeCamera(const FakeCamera&) = delete;
  FakeCamera& operator=(const FakeCamera&) = delete;

  std::string device() const { return "/dev/video0"; }
  std::string metadata_device() const { return "/dev/video1"; }

  void set_state(CameraState state);
  /// How often anybody has tried to open device().
  int open_attempts() const;
};

}  // namespace layerscope::testing
