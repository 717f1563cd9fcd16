#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/live/class_activation.h"
#include "engine/live/comparison.h"
#include "engine/live/internal/network.h"

namespace layerscope {

/// Looks inside a network with unfused plans of its own, so that looking does not change what is timed.
class Inspector {
 public:
  /// `plan` has the network's recipe, and `reference` runs the model as its file has it; both keep every tensor.
  /// Successive inspectors of one model share the reference.
  Inspector(const std::shared_ptr<const Plan>& plan, std::shared_ptr<Executor> reference);

  /// Runs the network's current frame.
  FeatureMaps feature_maps(Network& network, int layer);
  /// The same for the class activation map of its best class, if the model has one.
  std::optional<FeatureMaps> class_map(Network& network);

  /// Does the next small part of a comparison with the reference, so that frames can come between the parts. A
  /// comparison takes the frame that is current at its first part. The last part returns each layer's SQNR.
  std::optional<std::vector<double>> compare_further(Network& network);
  /// Of the frame of the comparison that has just ended.
  LayerComparison layer_comparison(int layer) const;
  const LiveAgreement& agreement() const { return agreement_; }
  bool is_comparing() const { return stage_ != Stage::RunPlan; }

 private:
  enum class Stage { RunPlan, RunReference, CompareLayers };

  const Graph& graph_;
  std::vector<int> channel_axes_;
  std::optional<ClassifierHead> head_;
  Executor for_maps_;
  Executor for_comparison_;
  std::shared_ptr<Executor> reference_;
  Stage stage_ = Stage::RunPlan;
  std::vector<double> sqnr_db_;
  LiveAgreement agreement_;
};

}  // namespace layerscope
