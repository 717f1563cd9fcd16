#include "engine/live/internal/frame_loop.h"

#include <algorithm>
#include <utility>

#include "engine/platform/urls.h"

namespace layerscope {
namespace {

constexpr int kRunsOnStillFrame = 30;
constexpr std::chrono::milliseconds kStillAfter(250);
constexpr std::chrono::milliseconds kRerunPeriod(25);

}  // namespace

FrameLoop::FrameLoop(Board& board, FrameMailbox& mailbox, FrameHistory& history, const Disturbances& disturbances)
    : board_(board),
      mailbox_(mailbox),
      history_(history),
      disturbances_(disturbances),
      inspection_(board, mailbox),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void FrameLoop::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      handle(mailbox_.receive(stop, due()));
    } catch (const std::exception& error) {
      inspection_.set_inspector(nullptr);  // it would fail again with every frame
      board_.post_error(error);
    }
  }
}

FrameClock::time_point FrameLoop::due() const {
  if (!can_run()) return FrameClock::time_point::max();
  return needs_more_times() ? std::min(rerun_due_, inspection_.due()) : inspection_.due();
}

bool FrameLoop::can_run() const { return current_.network && (frame_ || !current_.network->takes_pictures()); }

bool FrameLoop::needs_more_times() const { return current_.network->undisturbed_runs() < kRunsOnStillFrame; }

void FrameLoop::handle(FrameMail mail) {
  const bool source_changed = follow_source(mail);
  const bool network_changed = mail.replacement.network != nullptr;
  if (mail.selection) {
    selection_ = *mail.selection;
    inspection_.select(selection_.layer);
  }
  if (mail.map_kind) inspection_.set_map_kind(*mail.map_kind);
  if (mail.past_frame) frame_ = mail.past_frame;
  if (network_changed) replace_network(std::move(mail.replacement));
  if (mail.inspector) inspection_.set_inspector(std::move(mail.inspector));
  if (current_.network && mail.frame) current_.network->advance();
  if (current_.network && mail.reset_state) current_.network->reset_state();

  const bool input_changed = mail.frame || mail.past_frame || network_changed || mail.reset_state;
  const bool runs = can_run() && (input_changed || (needs_more_times() && FrameClock::now() >= rerun_due_));
  if (runs) {
    rerun_due_ = FrameClock::now() + (input_changed ? kStillAfter : kRerunPeriod);
    trace_.new_frame = mail.frame != nullptr;
    run_network(input_changed);
  }
  if (runs || source_changed || network_changed) post(mail);
  if (can_run() && inspection_.work(*current_.network)) inspection_disturbs_ = true;
}

/// Returns whether there is anything new to show.
bool FrameLoop::follow_source(const FrameMail& mail) {
  const bool interrupted = mail.paused != paused_ || mail.source.trouble != trouble_;
  paused_ = mail.paused;
  trouble_ = mail.source.trouble;
  if (interrupted || mail.starts_source) rate_.clear();
  if (mail.starts_source) {
    frames_ = 0;
    history_.clear();
  }
  if (mail.frame) {
    frame_ = mail.frame;
    ++frames_;
    rate_.tick(FrameClock::now());
    history_.add(frame_);
  }
  return interrupted || mail.frame || mail.past_frame;
}

void FrameLoop::replace_network(Replacement replacement) {
  if (current_.network) replacement.network->continue_from(*current_.network);
  current_ = std::move(replacement);
  inspection_.set_inspector(nullptr);
  if (selection_.layer >= 0 && selection_.after_change < current_.model_change) {
    selection_ = {};
    inspection_.select(-1);
  }
}

void FrameLoop::run_network(bool input_changed) {
  Network& network = *current_.network;
  trace_.taken = FrameClock::now();
  if (input_changed) {
    network.set_input(frame_.get(), static_cast<uint32_t>(frames_));
    inspection_.note_new_input();
  }
  const int64_t mark = disturbances_.mark();
  trace_.preprocessed = FrameClock::now();
  network.run();
  const bool beside_other_work = disturbances_.any_since(mark);
  trace_.disturbed = !network.record(std::exchange(inspection_disturbs_, false) || beside_other_work);
  // More runs of a still frame would not count either, and would only slow that work.
  if (beside_other_work) rerun_due_ = FrameClock::now() + kStillAfter;
  ++trace_.number;
}

void FrameLoop::post(const FrameMail& mail) {
  board_.post([&](Snapshot& snapshot) {
    if (mail.frame) {
      snapshot.source = mail.source.info;
      snapshot.dropped_frames = mail.source.dropped;
      snapshot.frame_age_ms = std::chrono::duration<double, std::milli>(FrameClock::now() - frame_->captured).count();
    }
    if (mail.starts_source) snapshot.source_location = location_without_credentials(mail.location);
    snapshot.past_frames = history_.size();
    snapshot.past_position = history_.position_of(frame_);
    snapshot.source_trouble = trouble_;
    snapshot.frame = frame_;
    snapshot.paused = paused_;
    snapshot.frames = frames_;
    snapshot.frame_rate = rate_.rate();
    if (!current_.network) return;
    snapshot.last_run = trace_;
    current_.network->describe(snapshot);
    snapshot.engine = current_.engine;
    snapshot.fuse_blocks = current_.fuse_blocks;
    snapshot.changes_settled = std::max(snapshot.changes_settled, current_.change);
  });
}

}  // namespace layerscope
