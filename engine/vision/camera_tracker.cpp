#include "engine/vision/camera_tracker.h"

#include <algorithm>

namespace layerscope {
namespace {

/// Elsewhere cameras have no names to be found by, and listing them would switch each one on.
#ifdef __linux__
constexpr bool kCamerasHaveNames = true;
#else
constexpr bool kCamerasHaveNames = false;
#endif

/// "/dev/video3" and "3" are the same camera. A link such as those in /dev/v4l follows its camera by itself.
bool is_named_by(const Camera& camera, const std::string& location) {
  return camera.device == location || camera.device == "/dev/video" + location;
}

}  // namespace

CameraTracker::CameraTracker(std::string location)
    : location_(std::move(location)), at_start_(kCamerasHaveNames ? list_cameras() : std::vector<Camera>()) {}

std::string CameraTracker::device_now() const {
  const auto is_ours = [this](const Camera& camera) { return is_named_by(camera, location_); };
  const auto ours = std::ranges::find_if(at_start_, is_ours);
  if (ours == at_start_.end()) return location_;
  const std::vector<Camera> present = list_cameras();
  if (std::ranges::any_of(present, is_ours)) return location_;
  const auto moved = std::ranges::find_if(present, [&](const Camera& camera) {
    return camera.name == ours->name && std::ranges::count(at_start_, camera.device, &Camera::device) == 0;
  });
  return moved == present.end() ? location_ : moved->device;
}

}  // namespace layerscope
