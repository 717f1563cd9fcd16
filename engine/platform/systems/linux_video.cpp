#include "engine/platform/video_device.h"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace layerscope {
namespace {

std::string open_failure(int error) {
  if (error == ENOENT || error == ENODEV || error == ENXIO) return "it is not connected";
  if (error == EACCES) return "permission is denied; your user may need to join the group \"video\"";
  return std::generic_category().message(error);
}

}  // namespace

VideoDevice::VideoDevice(const std::string& path) : descriptor_(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)) {
  v4l2_capability capability{};
  if (descriptor_ < 0) {
    problem_ = open_failure(errno);
  } else if (ioctl(descriptor_, VIDIOC_QUERYCAP, &capability) != 0) {
    problem_ = "it is not a video device";
  } else if ((capability.device_caps & V4L2_CAP_VIDEO_CAPTURE) == 0) {
    // `capabilities` describes the whole camera, so a metadata device would claim to capture there.
    problem_ = "it captures no pictures; it may be the metadata device of another camera";
  }
  name_.assign(std::begin(capability.card), std::ranges::find(capability.card, 0));
}

VideoDevice::~VideoDevice() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool VideoDevice::is_busy() const {
  v4l2_requestbuffers no_buffers{.count = 0, .type = V4L2_BUF_TYPE_VIDEO_CAPTURE, .memory = V4L2_MEMORY_MMAP};
  return ioctl(descriptor_, VIDIOC_REQBUFS, &no_buffers) != 0 && errno == EBUSY;
}

}  // namespace layerscope
