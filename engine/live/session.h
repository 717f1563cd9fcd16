#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/live/snapshot.h"
#include "engine/plan/planner.h"

namespace layerscope {

/// Feeds a source's frames through a network and publishes snapshots. Every call returns at once and may come from any
/// thread. What cannot be done is reported in the snapshot's `error`, and the session keeps what it had.
class LiveSession {
 public:
  /// `on_snapshot` is called from any thread after each change, never after the destructor has returned.
  /// It must be quick and must not call the session: wake the window and let that call snapshot().
  explicit LiveSession(std::function<void()> on_snapshot = {});
  ~LiveSession();
  LiveSession(const LiveSession&) = delete;
  LiveSession& operator=(const LiveSession&) = delete;

  /// The newest snapshot; never null.
  std::shared_ptr<const Snapshot> snapshot() const;

  /// Whatever open_source() takes.
  void set_source(std::string location);

  /// Unless the recipe brings ranges, they are found in the background from the bundled samples. The selection clears.
  void set_model(std::shared_ptr<const Model> model, Recipe recipe = {}, EngineOptions engine = {});

  /// Replaces every choice. The session keeps its ranges unless the recipe brings some or the preprocessing changes.
  void set_recipe(Recipe recipe, const std::optional<Preprocessing>& preprocessing = {});
  /// Changes one layer on top of every earlier change, whether or not that has shown yet.
  void set_precision(const std::string& layer, const Precision& precision);
  /// Ranges hold for one preprocessing, so they are found again.
  void set_preprocessing(const Preprocessing& preprocessing);
  /// `labelled` is a copy of the open model with other class names.
  void take_labels_of(const std::shared_ptr<const Model>& labelled);
  /// Plans the model anew for other threads or kernels.
  void set_engine(const EngineOptions& engine);
  /// Off, every layer is timed alone.
  void set_block_fusion(bool fuse);

  /// Finds ranges from a folder, a video or a picture; from the bundled samples if `path` is empty.
  void calibrate_on(std::string path);
  /// Finds ranges from the last seconds of the stream.
  void calibrate_on_stream();
  /// Keeps the ranges that there are. Without any, the bundled samples give some, since integer layers need them.
  void cancel_calibration();

  /// While the result lives, runs count as disturbed and stay out of the statistics.
  std::shared_ptr<void> mark_background_work();

  /// The layer of the model whose feature maps snapshots carry; −1 for none.
  void select_layer(int layer);
  /// The selected layer's output at first.
  void set_map_kind(MapKind kind);
  /// Holds the frame. Changes still show on it.
  void set_paused(bool paused);
  /// Pauses on the source's next frame.
  void step();
  /// Pauses on one of the snapshot's `past_frames`, of which 0 is the oldest.
  void show_past_frame(int index);
  /// Zeroes the state that a recurrent model carries from frame to frame.
  void reset_state();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace layerscope
