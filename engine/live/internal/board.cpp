#include "engine/live/internal/board.h"

#include "engine/platform/urls.h"

namespace layerscope {

std::shared_ptr<const Snapshot> Board::snapshot() const {
  const std::lock_guard lock(mutex_);
  return snapshot_;
}

void Board::post(const std::function<void(Snapshot&)>& change) {
  std::shared_ptr<const Snapshot> old;  // may be the last to hold a plan, which is freed outside the lock
  {
    const std::lock_guard lock(mutex_);
    old = snapshot_;
    auto next = std::make_shared<Snapshot>(*old);
    change(*next);
    next->planning = next->changes_settled < next->changes_asked;
    snapshot_ = std::move(next);
  }
  if (on_snapshot_) on_snapshot_();
}

void Board::post_error(const std::exception& error) {
  post([&](Snapshot& snapshot) { note_error(snapshot, error); });
}

void note_error(Snapshot& snapshot, const std::exception& error) {
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  snapshot.error = out_of_memory ? "There is not enough memory" : without_credentials(error.what());
  ++snapshot.error_count;
}

}  // namespace layerscope
