#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/runtime/work_span.h"

namespace layerscope {

/// Runs a plan in memory of its own. A run allocates nothing, though a device's driver may. One thread at a time may
/// use it.
class Executor {
 public:
  explicit Executor(std::shared_ptr<const Plan> plan);
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  const Plan& plan() const;

  /// Row-major, in the order and shapes of the graph's ports. Inputs keep their contents from run to run.
  std::span<float> input(size_t index = 0);
  std::span<const float> output(size_t index = 0) const;

  void run();
  /// Only as far as it takes to read() this layer's outputs. The state does not move on.
  void run_through(int layer);

  /// Of the last run, one for each of the plan's steps. They add up to run_ms().
  std::span<const double> step_ms() const;
  double run_ms() const;
  /// Of the last run, thread by thread.
  std::vector<WorkSpan> work_spans() const;

  /// A value of the model as the last run left it. Needs a plan made for PlanPurpose::InspectTensors.
  Tensor read(ValueId value) const;
  /// Its bytes, in the format and layout that the plan's program gives it.
  const void* stored_data(ValueId value) const;

  /// Sets the state that is carried from run to run back to zeros.
  void reset_state();
  /// Goes on from the state of an executor of the same model, as after a change of precision.
  void take_state(const Executor& other);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace layerscope
