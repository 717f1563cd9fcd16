#include "engine/vision/camera_tracker.h"

#include <algorithm>

namespace layerscope {
namespace {

/// "/dev/video3" and "3" are the same camera. A link such as those in /dev/v4l follows its camera by itself.
bool is_named_by(const Camera& camera, const std::string& location) {
  return camera.device == location || camera.device == "/dev/video" + location;
}

}  // namespace

CameraTracker::CameraTracker(std::string location) : location_(std::move(location)), at_start_(list_cameras()) {}

std::string CameraTracker::device_now() const {
  const auto is_ours = [this](const Camera& camera) { return is_named_by(camera, location_); };
  const auto ours = std::ranges::find_if(at_start_, is_ours);
  const std::vector<Camera> present = list_cameras();
  if (ours == at_start_.end() || std::ranges::any_of(present, is_ours)) return location_;
  const auto moved = std::ranges::find_if(present, [&](const Camera& camera) {
    return camera.name == ours->name && std::ranges::count(at_start_, camera.device, &Camera::device) == 0;
  });
  return moved == present.end() ? location_ : moved->device;
}

}  // namespace layerscope
