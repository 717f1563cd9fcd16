// Cameras on systems without Video4Linux. OpenCV numbers them, and tells neither their names nor why one fails.
#include <charconv>
#include <opencv2/videoio.hpp>

#include "engine/graph/error.h"
#include "engine/vision/cameras.h"
#include "engine/vision/internal/camera_source.h"
#include "engine/vision/internal/opencv.h"

namespace layerscope {
namespace {

/// OpenCV reads larger numbers as the choice of a back end.
constexpr int kCameraNumbers = 100;

class NumberedCamera final : public Source {
 public:
  explicit NumberedCamera(int number) : capture_(number) {
    if (!capture_.grab()) {
      refuse("Cannot open the camera ", number, ": it is not connected, is busy, or this program may not use it");
    }
    info_ = {SourceKind::Camera, concatenate("Camera ", number),
             concatenate(capture_.get(cv::CAP_PROP_FRAME_WIDTH), "×", capture_.get(cv::CAP_PROP_FRAME_HEIGHT)),
             capture_.get(cv::CAP_PROP_FPS)};
  }

  SourceInfo info() const override { return info_; }

  std::optional<Frame> read() override {
    if (!capture_.read(picture_)) refuse(info_.name, " was disconnected");
    const auto arrived = FrameClock::now();
    Frame frame = to_frame(picture_);
    frame.captured = arrived;
    return frame;
  }

 private:
  cv::VideoCapture capture_;
  cv::Mat picture_;
  SourceInfo info_;
};

}  // namespace

std::unique_ptr<Source> open_camera(const std::string& device) {
  int number = kCameraNumbers;
  std::from_chars(device.data(), device.data() + device.size(), number);
  if (number >= kCameraNumbers) refuse("Cannot open the camera ", device, ": give its number, from 0 to 99");
  return std::make_unique<NumberedCamera>(number);
}

std::vector<Camera> list_cameras() {
  std::vector<Camera> cameras;
  for (int number = 0; number < kCameraNumbers && cv::VideoCapture(number).isOpened(); ++number) {
    cameras.push_back({std::to_string(number), concatenate("Camera ", number)});
  }
  return cameras;
}

}  // namespace layerscope
