#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "engine/live/snapshot.h"

namespace layerscope {

/// Where the session's threads post what they know. Each post makes a new snapshot.
class Board {
 public:
  explicit Board(std::function<void()> on_snapshot) : on_snapshot_(std::move(on_snapshot)) {}

  std::shared_ptr<const Snapshot> snapshot() const;
  void post(const std::function<void(Snapshot&)>& change);
  void post_error(const std::exception& error);

 private:
  const std::function<void()> on_snapshot_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<const Snapshot>();
};

/// Puts a refusal into a snapshot.
void note_error(Snapshot& snapshot, const std::exception& error);

}  // namespace layerscope
