#include "tests/support/fake_camera/driver.h"

#include <linux/videodev2.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace layerscope::testing {
namespace {

constexpr int kWidth = 640;
constexpr int kHeight = 480;
constexpr int kSway = 32;
constexpr uint32_t kBufferBytes = 2 * kWidth * kHeight;
constexpr uint32_t kBuffers = 4;

constinit std::array<std::atomic<bool>, FD_SETSIZE> owned_descriptors{};

cv::Mat load_scene(const std::string& picture) {
  const cv::Mat bars = (cv::Mat_<cv::Vec3b>(1, 3) << cv::Vec3b(0, 0, 255), cv::Vec3b(0, 255, 0), cv::Vec3b(255, 0, 0));
  cv::Mat scene;
  cv::resize(picture.empty() ? bars : cv::imread(picture), scene, {kWidth + kSway, kHeight}, 0, 0,
             picture.empty() ? cv::INTER_NEAREST : cv::INTER_LINEAR);
  return scene;
}

std::vector<uint8_t> to_yuyv(const cv::Mat& bgr) {
  cv::Mat planes;
  cv::cvtColor(bgr, planes, cv::COLOR_BGR2YUV_I420);
  const uint8_t* luma = planes.data;
  const uint8_t* chroma = luma + kWidth * kHeight;
  std::vector<uint8_t> bytes(kBufferBytes);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      bytes[2 * (y * kWidth + x)] = luma[y * kWidth + x];
      bytes[2 * (y * kWidth + x) + 1] = chroma[(x % 2) * kWidth * kHeight / 4 + (y / 2) * (kWidth / 2) + x / 2];
    }
  }
  return bytes;
}

void describe_device(v4l2_capability& capability, bool is_metadata) {
  capability = {};
  std::memcpy(capability.card, FakeCamera::kName, std::strlen(FakeCamera::kName) + 1);
  capability.device_caps = V4L2_CAP_STREAMING | (is_metadata ? V4L2_CAP_META_CAPTURE : V4L2_CAP_VIDEO_CAPTURE);
  capability.capabilities = V4L2_CAP_STREAMING | V4L2_CAP_META_CAPTURE | V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_DEVICE_CAPS;
}

void describe_buffer(v4l2_buffer& buffer, uint32_t index) {
  buffer.index = index;
  buffer.length = kBufferBytes;
  buffer.m.offset = index * kBufferBytes;
}

}  // namespace

CameraDriver& CameraDriver::instance() {
  static auto* driver = new CameraDriver;  // never destroyed: descriptors are closed until the process ends
  return *driver;
}

bool CameraDriver::owns(int descriptor) {
  return descriptor >= 0 && descriptor < FD_SETSIZE && owned_descriptors[descriptor];
}

void CameraDriver::plug_in(const CameraOptions& options) {
  const cv::Mat scene = load_scene(options.picture);
  const std::lock_guard lock(mutex_);
  options_ = options;
  scene_ = scene;
  state_ = CameraState::Working;
  open_attempts_ = 0;
}

void CameraDriver::set_state(CameraState state) {
  const std::lock_guard lock(mutex_);
  state_ = state;
  if (state == CameraState::Unplugged) {
    for (auto& [descriptor, handle] : handles_) handle.dead = true;
    owner_ = -1;
  }
  changed_.notify_all();
}

int CameraDriver::open_attempts() const {
  const std::lock_guard lock(mutex_);
  return open_attempts_;
}

int CameraDriver::open(std::string_view path) {
  const std::lock_guard lock(mutex_);
  const bool is_metadata = path == "/dev/video1";
  if (!is_metadata && path != (state_ == CameraState::Moved ? "/dev/video2" : "/dev/video0")) return -ENOENT;
  if (!is_metadata) ++open_attempts_;
  if (state_ == CameraState::Unplugged) return -ENOENT;
  if (state_ == CameraState::Forbidden) return -EACCES;

  const int descriptor = memfd_create("fake camera", MFD_CLOEXEC);
  if (descriptor < 0 || ftruncate(descriptor, kBuffers * kBufferBytes) != 0) return -errno;
  handles_[descriptor] = {.is_metadata = is_metadata, .format = V4L2_PIX_FMT_YUYV};
  owned_descriptors.at(descriptor) = true;
  return descriptor;
}

void CameraDriver::release(int descriptor) {
  const std::lock_guard lock(mutex_);
  owned_descriptors[descriptor] = false;
  handles_.erase(descriptor);
  if (owner_ == descriptor) owner_ = -1;
}

int CameraDriver::control(int descriptor, uint32_t request, void* argument) {
  const std::lock_guard lock(mutex_);
  Handle& handle = handles_.at(descriptor);
  if (handle.dead) return -ENODEV;
  if (request == VIDIOC_QUERYCAP) {
    describe_device(*static_cast<v4l2_capability*>(argument), handle.is_metadata);
    return 0;
  }
  if (handle.is_metadata) return -EINVAL;
  const bool taken = state_ == CameraState::Busy || (owner_ >= 0 && owner_ != descriptor);
  if (taken && (request == VIDIOC_S_FMT || request == VIDIOC_REQBUFS)) return -EBUSY;
  return capture_control(descriptor, handle, request, argument);
}

int CameraDriver::capture_control(int descriptor, Handle& handle, uint32_t request, void* argument) {
  switch (request) {
    case VIDIOC_S_FMT:
    case VIDIOC_G_FMT: {
      v4l2_pix_format& format = static_cast<v4l2_format*>(argument)->fmt.pix;
      if (request == VIDIOC_S_FMT) {
        handle.format = format.pixelformat == V4L2_PIX_FMT_MJPEG ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_YUYV;
      }
      format = {kWidth, kHeight, handle.format, V4L2_FIELD_NONE, 2 * kWidth, kBufferBytes};
      return 0;
    }
    case VIDIOC_S_PARM:
    case VIDIOC_G_PARM:
      static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe = {1, static_cast<uint32_t>(rate_of(handle))};
      return 0;
    case VIDIOC_REQBUFS: {
      uint32_t& count = static_cast<v4l2_requestbuffers*>(argument)->count;
      count = std::min(count, kBuffers);
      owner_ = count > 0 ? descriptor : -1;
      return 0;
    }
    case VIDIOC_QUERYBUF:
      describe_buffer(*static_cast<v4l2_buffer*>(argument), static_cast<v4l2_buffer*>(argument)->index);
      return 0;
    case VIDIOC_QBUF:
      handle.queued.push_back(static_cast<v4l2_buffer*>(argument)->index);
      return 0;
    case VIDIOC_DQBUF:
      return dequeue(descriptor, handle, *static_cast<v4l2_buffer*>(argument));
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
      handle.streaming = request == VIDIOC_STREAMON;
      if (!handle.streaming) handle.queued.clear();
      next_frame_ = Clock::now();
      return 0;
    default:
      return -ENOTTY;
  }
}

int CameraDriver::dequeue(int descriptor, Handle& handle, v4l2_buffer& buffer) {
  if (!handle.streaming) return -EINVAL;
  if (handle.queued.empty() || state_ == CameraState::Stalled || Clock::now() < next_frame_) return -EAGAIN;
  next_frame_ = std::max(next_frame_ + std::chrono::microseconds(1'000'000 / rate_of(handle)), Clock::now());

  describe_buffer(buffer, handle.queued.front());
  handle.queued.pop_front();
  const std::vector<uint8_t> bytes = next_picture(handle.format);
  buffer.bytesused = bytes.size();
  return pwrite(descriptor, bytes.data(), bytes.size(), buffer.m.offset) < 0 ? -errno : 0;
}

int16_t CameraDriver::wait(int descriptor, Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  while (true) {
    const Handle& handle = handles_.at(descriptor);
    if (handle.dead || !handle.streaming) return POLLERR;
    const auto ready = state_ == CameraState::Stalled || handle.queued.empty() ? Clock::time_point::max() : next_frame_;
    if (Clock::now() >= ready) return POLLIN;
    if (Clock::now() >= deadline) return 0;
    changed_.wait_until(lock, std::min(ready, deadline));
  }
}

int CameraDriver::rate_of(const Handle& handle) const {
  return handle.format == V4L2_PIX_FMT_MJPEG ? options_.mjpg_rate : options_.yuyv_rate;
}

std::vector<uint8_t> CameraDriver::next_picture(uint32_t format) {
  const cv::Mat view = scene_(cv::Rect(std::abs(sequence_++ % (2 * kSway) - kSway), 0, kWidth, kHeight));
  if (format != V4L2_PIX_FMT_MJPEG) return to_yuyv(view);
  std::vector<uint8_t> bytes;
  cv::imencode(".jpg", view, bytes);
  return bytes;
}

}  // namespace layerscope::testing
