#pragma once

#include <string>
#include <vector>

#include "engine/vision/source.h"

namespace layerscope {

/// A part of a picture, in its proportions. `x` and `y` run from 0 to 1 over the room that the zoom leaves.
struct SampleView {
  double zoom = 0;  ///< 0 shows the whole picture, 1 the least that still shows its subject
  double x = 0.5;
  double y = 0.5;
};

/// The bundled photographs or digits.
class BundledSamples {
 public:
  explicit BundledSamples(const std::string& location);

  /// "bundled photographs".
  const std::string& name() const { return name_; }
  int size() const { return static_cast<int>(pictures_.size()); }

  /// At the picture's own size. The index wraps around.
  Frame view(int64_t index, const SampleView& view) const;

 private:
  std::string name_;
  double smallest_share_;  ///< of a picture's width, at full zoom
  std::vector<Frame> pictures_;
};

/// Plays the samples as a video with slow pan and zoom.
std::unique_ptr<Source> open_samples(const std::string& location);

}  // namespace layerscope
