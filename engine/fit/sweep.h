#pragma once

#include <memory>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/plan/program.h"

namespace layerscope {

/// Runs a plan on many samples, layer by layer rather than sample by sample, and holds only the tensors that later
/// layers still read.
class Sweep {
 public:
  /// The plan is made for PlanPurpose::InspectTensors and one thread; `threads` work on different samples.
  Sweep(std::shared_ptr<const Plan> plan, const Samples& samples, int threads);

  /// Runs everything that comes before the layer. Layers are visited in their order.
  void advance_to(int layer);
  /// Goes on with a plan that differs only in the weights of layers that have not run.
  void replace_plan(std::shared_ptr<const Plan> plan) { plan_ = std::move(plan); }

  /// An input of the layer that is next.
  const StoredTensor& input(size_t slot) const;
  const void* input_data(size_t slot, size_t sample) const;

 private:
  using Memory = std::shared_ptr<void>;

  const Program& program() const { return *plan_->program; }
  const PlacedTensor& placed_input(size_t slot) const;
  void run_calls(size_t end, std::vector<Memory>& buffers) const;

  std::shared_ptr<const Plan> plan_;
  int threads_;
  size_t next_call_ = 0;
  std::vector<size_t> last_use_;             ///< for each buffer, a call
  std::vector<std::vector<Memory>> memory_;  ///< for each sample and buffer
};

}  // namespace layerscope
