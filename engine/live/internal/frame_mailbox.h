#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "engine/live/internal/inspector.h"
#include "engine/vision/capture.h"

namespace layerscope {

/// A network that is ready to replace the running one.
struct Replacement {
  std::unique_ptr<Network> network;
  EngineOptions engine;
  bool fuse_blocks = true;
  int64_t change = 0;        ///< the newest of the snapshot's `changes_asked` that it reflects
  int64_t model_change = 0;  ///< the one that asked for its model
};

struct Selection {
  int layer = -1;
  int64_t after_change = 0;  ///< a selection made before a model was asked for does not apply to that model
};

/// What has reached the frame thread since it last looked. Newer items replace older ones.
struct FrameMail {
  Replacement replacement;
  std::unique_ptr<Inspector> inspector;  ///< for the newest network
  std::optional<Selection> selection;
  std::optional<MapKind> map_kind;
  std::shared_ptr<const Frame> past_frame;
  bool reset_state = false;

  std::shared_ptr<const Frame> frame;
  bool starts_source = false;  ///< `frame` is the first of a new source
  Capture::Status source;
  std::string location;  ///< of the source that starts
  bool paused = false;
};

/// Carries everything from the other threads to the frame thread.
class FrameMailbox {
 public:
  void send(Replacement replacement);
  void send(std::unique_ptr<Inspector> inspector);
  void send(const Selection& selection);
  void send(MapKind kind);
  void send_past_frame(std::shared_ptr<const Frame> frame);
  void send_state_reset();
  void set_paused(bool paused);
  void step();

  /// Opens a source and, if that succeeds and it is still wanted, closes the old one. Both may take seconds.
  /// Returns the kind of the source that it changed to.
  std::optional<SourceKind> switch_source(const std::string& location, const std::stop_token& superseded);

  /// Waits until there is mail or the deadline passes.
  FrameMail receive(const std::stop_token& stop, FrameClock::time_point deadline);
  bool has_mail() const { return has_mail_; }

 private:
  void update(const std::function<void()>& change);

  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::atomic<bool> has_mail_ = false;
  FrameMail mail_;
  bool paused_ = false;
  bool awaits_first_frame_ = false;
  bool awaits_step_ = false;
  std::unique_ptr<Capture> capture_;  // last, because its thread uses the rest
};

}  // namespace layerscope
