#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/vision/frame.h"

namespace layerscope {

using Frames = std::vector<std::shared_ptr<const Frame>>;

/// Frames spread over the last seconds of the stream, in bounded memory. Any thread may use it.
class FrameHistory {
 public:
  void add(const std::shared_ptr<const Frame>& frame);
  void clear();
  Frames frames() const;
  int size() const;
  /// The last position for a frame that is not kept.
  int position_of(const std::shared_ptr<const Frame>& frame) const;

 private:
  mutable std::mutex mutex_;
  std::deque<std::shared_ptr<const Frame>> frames_;
};

/// Events a second, over the last second or the last two events.
class RateMeter {
 public:
  void tick(FrameClock::time_point now);
  void clear() { ticks_.clear(); }
  double rate() const;

 private:
  std::deque<FrameClock::time_point> ticks_;
};

}  // namespace layerscope
