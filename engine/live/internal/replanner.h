#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "engine/live/internal/board.h"
#include "engine/live/internal/disturbances.h"
#include "engine/live/internal/frame_mailbox.h"
#include "engine/live/internal/range_finders.h"
#include "engine/live/internal/worker.h"

namespace layerscope {

/// One opened model. Only the planning thread uses `planner` and `reference`.
struct OpenModel {
  std::shared_ptr<const Model> model;
  EngineOptions engine;
  int64_t change = 0;  ///< that asked for it
  std::unique_ptr<Planner> planner;
  std::shared_ptr<Executor> reference;
};

/// Everything that the user has chosen about the network.
struct NetworkSettings {
  std::shared_ptr<OpenModel> open;
  std::shared_ptr<const Model> model;  ///< with the chosen preprocessing
  Recipe recipe;
  bool fuse_blocks = true;
  RangeFinder range_finder;                          ///< the last that worked; empty for the bundled samples
  std::shared_ptr<const RangeFinder> ranges_wanted;  ///< null unless new ranges are to be found

  /// An empty finder takes the bundled samples.
  void find_ranges(RangeFinder finder) { ranges_wanted = std::make_shared<const RangeFinder>(std::move(finder)); }
};

/// Turns settings into networks for the frame thread. It plans on one thread and calibrates on another, so a long
/// calibration holds up no change of precision. Settings that are refused give way to the last that worked.
class Replanner {
 public:
  Replanner(Board& board, FrameMailbox& mailbox, Disturbances& disturbances)
      : board_(board), mailbox_(mailbox), disturbances_(disturbances) {}
  ~Replanner();
  Replanner(const Replanner&) = delete;
  Replanner& operator=(const Replanner&) = delete;

  void open(std::shared_ptr<const Model> model, Recipe recipe, EngineOptions engine);
  /// `edit` may refuse, which is posted and changes nothing.
  void change(const std::function<void(NetworkSettings&)>& edit);

 private:
  // These run with the mutex held.
  void want(NetworkSettings settings);
  void submit_calibration();
  void give_up(const std::exception& error);
  void finish_calibration(std::shared_ptr<const Calibration> ranges);
  void fail_calibration(const std::exception& error);

  void plan(const NetworkSettings& settings, int64_t change, const std::stop_token& superseded);
  void plan_inspection(const NetworkSettings& settings);
  void calibrate(const NetworkSettings& settings, const std::stop_token& superseded);

  Board& board_;
  FrameMailbox& mailbox_;
  Disturbances& disturbances_;

  std::mutex mutex_;
  NetworkSettings wanted_;
  NetworkSettings working_;
  int64_t changes_ = 0;
  Worker planning_;
  Worker calibration_;
};

}  // namespace layerscope
