#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/execute/executor.h"
#include "engine/plan/planner.h"

namespace layerscope {

/// Gathers activation ranges from sample inputs and keeps some of those, in memory that stays bounded however many
/// come.
class Calibrator {
 public:
  explicit Calibrator(Planner& planner);
  ~Calibrator();
  Calibrator(const Calibrator&) = delete;
  Calibrator& operator=(const Calibrator&) = delete;

  /// Fill every input, then call observe().
  std::span<float> input(size_t index = 0);
  void observe();
  void observe(std::shared_ptr<const Sample> sample);

  /// Refuses if nothing was observed.
  std::shared_ptr<const Calibration> finish(std::string source, bool stand_in = false) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace layerscope
