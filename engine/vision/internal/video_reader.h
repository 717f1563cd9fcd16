#pragma once

#include <opencv2/videoio.hpp>
#include <optional>
#include <string>

#include "engine/vision/source.h"

namespace layerscope {

/// Decodes a video file or a stream URL once, from its start.
class VideoReader {
 public:
  /// Refuses what gives no first frame.
  explicit VideoReader(const std::string& location);

  const SourceInfo& info() const { return info_; }
  /// As the file states it; 0 if it does not.
  int64_t frame_count() const { return frame_count_; }

  /// Nothing at the end.
  std::optional<Frame> next();
  /// The next frame will be this one, or a later one if it has passed.
  void skip_to(int64_t frame);

 private:
  cv::VideoCapture capture_;
  cv::Mat picture_;
  SourceInfo info_;
  int64_t frame_count_ = 0;
  int64_t position_ = 0;  ///< of the next frame; frame 0 is decoded already
};

/// Plays a file in a loop, or a stream until it ends.
std::unique_ptr<Source> open_video(const std::string& location);

}  // namespace layerscope
