#include "engine/vision/internal/opencv.h"

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/platform/system.h"

namespace layerscope {
namespace {

// Before main, since the environment must not change once threads run. The engine owns the cores, and the logs of
// OpenCV and FFmpeg would repeat each refusal and print URLs with their passwords.
[[maybe_unused]] const bool kOpenCvConfigured = [] {
  cv::setNumThreads(0);
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  set_environment_default("OPENCV_FFMPEG_LOGLEVEL", "-8");
  return true;
}();

}  // namespace

Frame to_frame(const cv::Mat& picture) {
  Frame frame = Frame::blank(picture.cols, picture.rows);
  cv::Mat rgb(frame.height, frame.width, CV_8UC3, frame.rgb.data());
  cv::cvtColor(picture, rgb, picture.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_BGR2RGB);
  return frame;
}

cv::Mat to_bgr(const Frame& frame) {
  cv::Mat bgr;
  cv::cvtColor(cv::Mat(frame.rgb).reshape(Frame::kChannels, frame.height), bgr, cv::COLOR_RGB2BGR);
  return bgr;
}

}  // namespace layerscope
