#pragma once

#include <memory>
#include <thread>

#include "engine/live/internal/disturbances.h"
#include "engine/live/internal/frame_history.h"
#include "engine/live/internal/inspection.h"

namespace layerscope {

/// The frame thread: runs the network on the newest frame, posts the result, and inspects until the next one comes.
/// A frame that stands still is run again after each change, and until there are enough times for statistics.
class FrameLoop {
 public:
  FrameLoop(Board& board, FrameMailbox& mailbox, FrameHistory& history, const Disturbances& disturbances);

 private:
  void run(const std::stop_token& stop);
  FrameClock::time_point due() const;
  bool can_run() const;
  bool needs_more_times() const;

  void handle(FrameMail mail);
  bool follow_source(const FrameMail& mail);
  void replace_network(Replacement replacement);
  void run_network(bool input_changed);
  void post(const FrameMail& mail);

  Board& board_;
  FrameMailbox& mailbox_;
  FrameHistory& history_;
  const Disturbances& disturbances_;

  std::shared_ptr<const Frame> frame_;
  int64_t frames_ = 0;
  RateMeter rate_;
  std::string trouble_;
  bool paused_ = false;

  Replacement current_;
  Selection selection_;
  Inspection inspection_;
  RunTrace trace_;
  bool inspection_disturbs_ = false;
  FrameClock::time_point rerun_due_;

  std::jthread thread_;  // last, so that it stops before the rest goes
};

}  // namespace layerscope
