#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/execute/executor.h"
#include "engine/plan/planner.h"

namespace layerscope {

/// Gathers activation ranges from sample inputs, in memory that does not grow with their number.
class Calibrator {
 public:
  explicit Calibrator(Planner& planner);
  ~Calibrator();
  Calibrator(const Calibrator&) = delete;
  Calibrator& operator=(const Calibrator&) = delete;

  /// Fill every input, then call observe().
  std::span<float> input(size_t index = 0);
  void observe();

  /// Refuses if nothing was observed.
  std::shared_ptr<const Calibration> finish(std::string source) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace layerscope
