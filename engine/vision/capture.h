#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "engine/vision/camera_tracker.h"
#include "engine/vision/source.h"

namespace layerscope {

struct CaptureTimes {
  std::chrono::milliseconds stall{1000};       ///< without a frame, a live source is reported as stalled
  std::chrono::milliseconds reopen{5000};      ///< without a frame, it is closed and opened again
  std::chrono::milliseconds first_retry{250};  ///< doubles with each failure
  std::chrono::milliseconds longest_retry{4000};
};

/// Reads a source on a thread of its own and keeps only the newest frame, so a slow reader never falls behind.
/// It plays files at their frame rate, and opens a lost source again until it returns.
class Capture {
 public:
  struct Status {
    SourceInfo info;
    std::string trouble;  ///< why no frames come; empty while they do
    int64_t dropped = 0;  ///< frames that were replaced before anybody took them
  };

  /// Opens the source at once, so it refuses as open_source() does. `on_change` is called from the capture thread for
  /// each frame and each change of trouble.
  Capture(std::string location, std::function<void()> on_change, const CaptureTimes& times = {});

  const std::string& location() const { return location_; }
  Status status() const;

  /// The newest frame, or null if it was taken already.
  std::shared_ptr<const Frame> take();
  bool has_frame() const;

  /// A file stops where it is. A live source goes on, and what it replaces does not count as dropped.
  void set_paused(bool paused);
  /// Pauses, and has a file read one more frame unless one waits to be taken.
  void step();

 private:
  void run(const std::stop_token& stop);
  void follow_live_source(const std::stop_token& stop);
  void play_file(const std::stop_token& stop);
  void deliver(Frame frame);
  void report(const std::string& trouble);
  void sleep_until(const std::stop_token& stop, FrameClock::time_point time);

  const std::string location_;
  const std::function<void()> on_change_;
  const CaptureTimes times_;
  std::unique_ptr<Source> source_;  ///< null while it is lost
  std::optional<CameraTracker> camera_;
  std::chrono::milliseconds retry_;

  mutable std::mutex mutex_;
  std::condition_variable_any wake_;
  std::shared_ptr<const Frame> newest_;
  Status status_;
  bool paused_ = false;
  bool step_wanted_ = false;

  std::jthread thread_;  // last, so that it stops before the rest goes
};

}  // namespace layerscope
