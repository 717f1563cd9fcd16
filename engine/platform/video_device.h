#pragma once

#include <string>

namespace layerscope {

/// A Video4Linux device, opened to ask what OpenCV does not tell: its name, and why it cannot capture. Linux only.
class VideoDevice {
 public:
  explicit VideoDevice(const std::string& path);
  ~VideoDevice();
  VideoDevice(const VideoDevice&) = delete;
  VideoDevice& operator=(const VideoDevice&) = delete;

  const std::string& name() const { return name_; }
  /// Why it is no camera that we can open; empty if it is one.
  const std::string& problem() const { return problem_; }
  /// Whether another handle streams from it.
  bool is_busy() const;

 private:
  int descriptor_;
  std::string name_;
  std::string problem_;
};

}  // namespace layerscope
