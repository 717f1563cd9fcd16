#pragma once

#include <opencv2/core/mat.hpp>

#include "engine/vision/frame.h"

namespace layerscope {

/// From OpenCV's 8-bit grey or blue-green-red, captured now.
Frame to_frame(const cv::Mat& picture);
cv::Mat to_bgr(const Frame& frame);

}  // namespace layerscope
