#include <opencv2/videoio.hpp>

#include "engine/graph/error.h"
#include "engine/platform/video_device.h"
#include "engine/vision/cameras.h"
#include "engine/vision/internal/camera_source.h"
#include "engine/vision/internal/opencv.h"

namespace layerscope {
namespace {

constexpr double kWantedCameraRate = 30;
constexpr std::chrono::nanoseconds kCameraWait = std::chrono::milliseconds(100);

class CameraSource final : public Source {
 public:
  explicit CameraSource(const std::string& path) : captures_(1) {
    const VideoDevice device(path);
    if (!device.problem().empty()) refuse("Cannot open the camera ", path, ": ", device.problem());
    if (device.is_busy()) refuse("Cannot open the camera ", path, ": it is busy, in use by another program");
    if (!capture().open(path, cv::CAP_V4L2)) {
      refuse("Cannot open the camera ", path, ": it offers no pixel format that OpenCV reads");
    }
    prefer_faster_format();
    if (!capture().grab()) refuse("Cannot open the camera ", path, ": it sends no pictures");

    const auto format = static_cast<uint32_t>(capture().get(cv::CAP_PROP_FOURCC));
    std::string mode =
        concatenate(capture().get(cv::CAP_PROP_FRAME_WIDTH), "×", capture().get(cv::CAP_PROP_FRAME_HEIGHT), " ");
    for (int shift = 0; shift < 32; shift += 8) mode += static_cast<char>(format >> shift);
    info_ = {SourceKind::Camera, concatenate(device.name(), " (", path, ")"), mode, capture().get(cv::CAP_PROP_FPS)};
  }

  SourceInfo info() const override { return info_; }

  /// A plain read would wait ten seconds for a stalled camera, and then repeat the last frame.
  std::optional<Frame> read() override {
    std::vector<int> ready;
    bool grabbed = false;
    try {
      if (!cv::VideoCapture::waitAny(captures_, ready, kCameraWait.count())) return std::nullopt;
      grabbed = capture().grab();
    } catch (const cv::Exception&) {
      grabbed = false;  // OpenCV throws when polling the device reports an error
    }
    if (!grabbed) refuse("The camera ", info_.name, " was disconnected");
    return retrieve();
  }

 private:
  cv::VideoCapture& capture() { return captures_.front(); }

  /// OpenCV picks an uncompressed format, which USB 2 often carries at only a few frames a second.
  void prefer_faster_format() {
    const double plain_format = capture().get(cv::CAP_PROP_FOURCC);
    const double plain_rate = capture().get(cv::CAP_PROP_FPS);
    if (plain_rate < kWantedCameraRate - 1 && rate_in(cv::VideoWriter::fourcc('M', 'J', 'P', 'G')) <= plain_rate) {
      rate_in(plain_format);
    }
  }

  double rate_in(double format) {
    capture().set(cv::CAP_PROP_FOURCC, format);
    capture().set(cv::CAP_PROP_FPS, kWantedCameraRate);
    return capture().get(cv::CAP_PROP_FPS);
  }

  /// Cameras send a broken JPEG now and then; that frame is skipped.
  std::optional<Frame> retrieve() {
    const auto arrived = FrameClock::now();
    try {
      if (!capture().retrieve(picture_)) return std::nullopt;
    } catch (const cv::Exception&) {
      return std::nullopt;
    }
    Frame frame = to_frame(picture_);
    frame.captured = arrived;
    return frame;
  }

  std::vector<cv::VideoCapture> captures_;  ///< one, in the form that waitAny takes
  cv::Mat picture_;
  SourceInfo info_;
};

}  // namespace

std::unique_ptr<Source> open_camera(const std::string& device) {
  const bool is_number = std::isdigit(static_cast<unsigned char>(device.front())) != 0;
  return std::make_unique<CameraSource>(is_number ? "/dev/video" + device : device);
}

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
