#pragma once

#include "engine/vision/cameras.h"

namespace layerscope {

/// Finds a camera again, which Linux may number anew when it is plugged back in or the machine wakes.
class CameraTracker {
 public:
  /// The camera is there now.
  explicit CameraTracker(std::string location);

  /// Never a device that was there from the start, even if it is of the same make: that is another camera.
  std::string device_now() const;

 private:
  std::string location_;
  std::vector<Camera> at_start_;
};

}  // namespace layerscope
