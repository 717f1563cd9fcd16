#include "engine/vision/cameras.h"

#include "engine/graph/error.h"
#include "engine/vision/internal/video_device.h"

namespace layerscope {

std::vector<Camera> list_cameras() {
  constexpr int kDeviceNumbers = 256;
  std::vector<Camera> cameras;
  for (int number = 0; number < kDeviceNumbers; ++number) {
    const std::string path = concatenate("/dev/video", number);
    const VideoDevice device(path);
    if (device.problem().empty()) cameras.push_back({path, device.name()});
  }
  return cameras;
}

}  // namespace layerscope
