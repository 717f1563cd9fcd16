#include "engine/vision/capture.h"

#include <utility>

#include "engine/graph/error.h"

namespace layerscope {

Capture::Capture(std::string location, std::function<void()> on_change, const CaptureTimes& times)
    : location_(std::move(location)),
      on_change_(std::move(on_change)),
      times_(times),
      source_(open_source(location_)),
      camera_(source_->info().kind == SourceKind::Camera ? std::optional<CameraTracker>(location_) : std::nullopt),
      retry_(times.first_retry),
      status_{.info = source_->info()},
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Capture::Status Capture::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

std::shared_ptr<const Frame> Capture::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(newest_, nullptr);
}

bool Capture::has_frame() const {
  const std::lock_guard lock(mutex_);
  return newest_ != nullptr;
}

void Capture::set_paused(bool paused) {
  const std::lock_guard lock(mutex_);
  paused_ = paused;
  wake_.notify_all();
}

void Capture::step() {
  const std::lock_guard lock(mutex_);
  paused_ = true;
  step_wanted_ = newest_ == nullptr;
  wake_.notify_all();
}

void Capture::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      if (!source_) source_ = open_source(camera_ ? camera_->device_now() : location_);
      source_->info().is_live() ? follow_live_source(stop) : play_file(stop);
      return;
    } catch (const std::exception& error) {
      source_.reset();
      report(concatenate(error.what(), ". Trying again…"));
    }
    sleep_until(stop, FrameClock::now() + retry_);
    retry_ = std::min(2 * retry_, times_.longest_retry);
  }
}

void Capture::follow_live_source(const std::stop_token& stop) {
  auto last_frame = FrameClock::now();
  while (!stop.stop_requested()) {
    if (std::optional<Frame> frame = source_->read()) {
      deliver(std::move(*frame));
      last_frame = FrameClock::now();
    } else if (const auto silence = FrameClock::now() - last_frame; silence > times_.stall) {
      const std::string trouble = source_->info().name + " has stalled: it sends no pictures";
      if (silence > times_.reopen) refuse(trouble);
      report(trouble);
    }
  }
}

void Capture::play_file(const std::stop_token& stop) {
  const double rate = source_->info().frame_rate;
  auto due = FrameClock::now();
  while (!stop.stop_requested()) {
    if (std::optional<Frame> frame = source_->read()) deliver(std::move(*frame));
    if (rate == 0) return;
    // After a pause or a slow frame it goes on from now rather than hurrying to catch up.
    due = std::max(due + std::chrono::round<FrameClock::duration>(std::chrono::duration<double>(1 / rate)),
                   FrameClock::now());
    sleep_until(stop, due);
    std::unique_lock lock(mutex_);
    if (!paused_) continue;
    wake_.wait(lock, stop, [&] { return !paused_ || step_wanted_; });
    due = FrameClock::now();
  }
}

void Capture::deliver(Frame frame) {
  retry_ = times_.first_retry;
  {
    const std::lock_guard lock(mutex_);
    if (newest_ && !paused_) ++status_.dropped;
    newest_ = std::make_shared<const Frame>(std::move(frame));
    step_wanted_ = false;
    status_.info = source_->info();
    status_.trouble.clear();
  }
  on_change_();
}

void Capture::report(const std::string& trouble) {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(status_.trouble, trouble) == trouble) return;
  }
  on_change_();
}

void Capture::sleep_until(const std::stop_token& stop, FrameClock::time_point time) {
  std::unique_lock lock(mutex_);
  wake_.wait_until(lock, stop, time, [] { return false; });
}

}  // namespace layerscope
