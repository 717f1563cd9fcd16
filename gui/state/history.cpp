#include "gui/state/history.h"

namespace layerscope::gui {

void History::restart(Tuning first) {
  steps_ = {{{}, std::move(first)}};
  position_ = 0;
}

void History::push(const QString& change, Tuning tuning) {
  // A step may hold fitted weights, so their number is bounded.
  constexpr size_t kMostSteps = 100;
  steps_.resize(position_ + 1);
  steps_.push_back({change, std::move(tuning)});
  if (steps_.size() > kMostSteps) steps_.erase(steps_.begin());
  position_ = steps_.size() - 1;
}

void History::settle(Tuning running, bool refused) {
  steps_[position_].tuning = std::move(running);
  if (!refused || position_ == 0 || current() != steps_[position_ - 1].tuning) return;
  steps_.erase(steps_.begin() + static_cast<ptrdiff_t>(position_--));
}

void History::undo() {
  if (position_ > 0) --position_;
}

void History::redo() {
  if (position_ + 1 < steps_.size()) ++position_;
}

}  // namespace layerscope::gui
