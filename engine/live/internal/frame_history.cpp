#include "engine/live/internal/frame_history.h"

#include <algorithm>

namespace layerscope {

void FrameHistory::add(const std::shared_ptr<const Frame>& frame) {
  constexpr std::chrono::milliseconds kSpacing(120);
  constexpr size_t kMostFrames = 24;
  constexpr size_t kMostBytes = size_t{128} << 20;

  const std::lock_guard lock(mutex_);
  if (!frames_.empty() && frame->captured - frames_.back()->captured < kSpacing) return;
  frames_.push_back(frame);
  while (frames_.size() > std::clamp<size_t>(kMostBytes / frame->rgb.size(), 1, kMostFrames)) frames_.pop_front();
}

void FrameHistory::clear() {
  const std::lock_guard lock(mutex_);
  frames_.clear();
}

Frames FrameHistory::frames() const {
  const std::lock_guard lock(mutex_);
  return {frames_.begin(), frames_.end()};
}

int FrameHistory::size() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(frames_.size());
}

int FrameHistory::position_of(const std::shared_ptr<const Frame>& frame) const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(std::min(std::ranges::find(frames_, frame) - frames_.begin(), std::ssize(frames_) - 1));
}

void RateMeter::tick(FrameClock::time_point now) {
  ticks_.push_back(now);
  while (ticks_.size() > 2 && now - ticks_[1] >= std::chrono::seconds(1)) ticks_.pop_front();
}

double RateMeter::rate() const {
  if (ticks_.size() < 2) return 0;
  return static_cast<double>(ticks_.size() - 1) / std::chrono::duration<double>(ticks_.back() - ticks_.front()).count();
}

}  // namespace layerscope
