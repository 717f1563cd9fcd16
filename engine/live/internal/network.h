#pragma once

#include <memory>
#include <optional>

#include "engine/execute/executor.h"
#include "engine/live/snapshot.h"

namespace layerscope {

/// A plan at work on a stream: its input, its state from frame to frame and its recent times.
class Network {
 public:
  static constexpr int kTimedRuns = 120;
  static constexpr int kStepsRankedPerRun = 500;

  /// `model` is the plan's, with the preprocessing to use.
  Network(std::shared_ptr<const Model> model, const std::shared_ptr<const Plan>& plan);

  const Plan& plan() const { return *plan_; }
  bool takes_pictures() const { return image_.has_value(); }

  /// Takes over the recurrent state, if `earlier` ran the same model.
  void continue_from(const Network& earlier);
  void reset_state();

  /// Moves on to the next frame: the state of the last run becomes the one that runs start from.
  void advance();
  /// A model that takes no pictures gets the noise of `seed` instead.
  void set_input(const Frame* frame, uint32_t seed);
  /// Running again on one frame gives the same result.
  void run();
  /// Counts the last run in the statistics, unless it was disturbed or the first. Returns whether it counts.
  bool record(bool disturbed);
  int64_t undisturbed_runs() const { return undisturbed_runs_; }
  const std::shared_ptr<const Frame>& input() const { return input_; }
  /// −1 if the model is no classifier.
  int best_class() const { return top_.empty() ? -1 : top_.front().index; }
  double last_run_ms() const { return executor_.run_ms(); }

  /// Gives another executor of the model the input and the state of the current frame.
  void feed(Executor& other);

  /// Writes the plan and the last run's results.
  void describe(Snapshot& snapshot) const;

 private:
  std::shared_ptr<const Model> model_;
  std::shared_ptr<const Plan> plan_;
  std::optional<ImageInput> image_;
  Executor executor_;
  std::unique_ptr<Executor> state_before_frame_;  ///< never runs; null for a model without state
  std::shared_ptr<const Frame> input_;

  int64_t runs_ = 0;
  int64_t undisturbed_runs_ = 0;
  TimingLog log_{kTimedRuns};
  Timings timings_;
  std::vector<ClassScore> top_;
};

}  // namespace layerscope
