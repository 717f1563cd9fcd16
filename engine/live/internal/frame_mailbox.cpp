#include "engine/live/internal/frame_mailbox.h"

#include <utility>

namespace layerscope {

void FrameMailbox::update(const std::function<void()>& change) {
  const std::lock_guard lock(mutex_);
  change();
  has_mail_ = true;
  arrived_.notify_one();
}

void FrameMailbox::send(Replacement replacement) {
  update([&] {
    std::swap(mail_.replacement, replacement);
    mail_.inspector = nullptr;
  });
}

void FrameMailbox::send(std::unique_ptr<Inspector> inspector) {
  update([&] { mail_.inspector = std::move(inspector); });
}

void FrameMailbox::send(const Selection& selection) {
  update([&] { mail_.selection = selection; });
}

void FrameMailbox::send(MapKind kind) {
  update([&] { mail_.map_kind = kind; });
}

void FrameMailbox::send_past_frame(std::shared_ptr<const Frame> frame) {
  update([&] { mail_.past_frame = std::move(frame); });
}

void FrameMailbox::step() {
  update([&] {
    paused_ = awaits_step_ = true;
    if (capture_) capture_->step();
  });
}

void FrameMailbox::send_state_reset() {
  update([&] { mail_.reset_state = true; });
}

void FrameMailbox::set_paused(bool paused) {
  update([&] {
    paused_ = paused;
    if (capture_) capture_->set_paused(paused);
  });
}

std::optional<SourceKind> FrameMailbox::switch_source(const std::string& location, const std::stop_token& superseded) {
  {
    // A camera that we hold ourselves would be refused as busy.
    const std::lock_guard lock(mutex_);
    if (capture_ && capture_->location() == location && capture_->status().info.kind == SourceKind::Camera) {
      return std::nullopt;
    }
  }
  auto capture = std::make_unique<Capture>(location, [this] { update([] {}); });
  if (superseded.stop_requested()) return std::nullopt;
  const SourceKind kind = capture->status().info.kind;
  update([&] {
    capture->set_paused(paused_);
    std::swap(capture_, capture);
    awaits_first_frame_ = true;
  });
  return kind;
}

FrameMail FrameMailbox::receive(const std::stop_token& stop, FrameClock::time_point deadline) {
  std::unique_lock lock(mutex_);
  arrived_.wait_until(lock, stop, deadline, [&] { return has_mail_.load(); });
  has_mail_ = false;
  FrameMail mail = std::exchange(mail_, {});
  mail.paused = paused_;
  if (capture_) {
    if (!paused_ || awaits_first_frame_ || awaits_step_) mail.frame = capture_->take();
    if (mail.frame) awaits_step_ = false;
    mail.starts_source = mail.frame && std::exchange(awaits_first_frame_, false);
    if (mail.starts_source) mail.location = capture_->location();
    mail.source = capture_->status();
  }
  return mail;
}

}  // namespace layerscope
