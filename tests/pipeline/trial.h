#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/plan/planner.h"

namespace layerscope::pipeline {

/// Opens a description with one input "x", seeded random weights and these layers. `more` holds further top-level
/// keys, each followed by a comma.
std::shared_ptr<const Model> described(const Shape& input, const std::string& layers, const std::string& more = "");

/// Every output of a few frames of seeded noise, one after another.
struct Results {
  std::shared_ptr<const Plan> plan;
  std::vector<float> values;
};

/// A model, calibrated on the frames that it then runs.
class Trial {
 public:
  explicit Trial(std::shared_ptr<const Model> model);

  const Graph& graph() const { return model_->graph; }
  const std::vector<float>& fp32() const { return fp32_; }

  /// Gives the layers these precisions in turn, and starts again when it runs out of them.
  Recipe recipe(const std::vector<std::string>& precisions) const;
  Results run(const Recipe& recipe, const EngineOptions& options = {.threads = 1},
              PlanPurpose purpose = PlanPurpose::Speed) const;
  Results run(std::shared_ptr<const Plan> plan) const;

 private:
  std::shared_ptr<const Model> model_;
  std::shared_ptr<const Calibration> calibration_;
  std::vector<float> fp32_;
};

/// Signal over noise in dB; infinite if both are equal, and NaN if either holds one.
double closeness(const std::vector<float>& values, const std::vector<float>& expected);

/// One line for each step.
std::string steps_of(const Plan& plan);

}  // namespace layerscope::pipeline
