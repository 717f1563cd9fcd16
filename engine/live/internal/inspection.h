#pragma once

#include <memory>

#include "engine/live/internal/board.h"
#include "engine/live/internal/frame_mailbox.h"

namespace layerscope {

/// Fits feature maps and the comparison with fp32 into the frame thread's time between frames. Where there is none,
/// they take a bounded share of it.
class Inspection {
 public:
  Inspection(Board& board, const FrameMailbox& mailbox) : board_(board), mailbox_(mailbox) {}

  /// Null while the network has none yet.
  void set_inspector(std::unique_ptr<Inspector> inspector);
  void select(int layer);
  void set_map_kind(MapKind kind);
  void note_new_input();

  /// When there is next something to do.
  FrameClock::time_point due() const;

  /// Does what is due. Returns whether that disturbs the next run, which then finds other weights in the cache.
  bool work(Network& network);

 private:
  bool wants_maps() const;
  bool wants_comparison() const;
  std::shared_ptr<const FeatureMaps> find_maps(Network& network);
  bool post_maps(Network& network);
  void compare(Network& network);

  Board& board_;
  const FrameMailbox& mailbox_;
  std::unique_ptr<Inspector> inspector_;
  int layer_ = -1;
  MapKind kind_ = MapKind::LayerOutput;
  bool maps_are_stale_ = false;
  bool errors_are_stale_ = false;
  FrameClock::time_point maps_due_;
  FrameClock::time_point comparison_due_;
  FrameClock::duration comparison_cost_{};
};

}  // namespace layerscope
