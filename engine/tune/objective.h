#pragma once

#include <optional>
#include <span>
#include <string>

#include "engine/simulate/target.h"
#include "engine/workflow/setup.h"

namespace layerscope {

/// What a search makes as small as it can.
struct Objective {
  enum class Kind { Latency, Size, Cycles };
  Kind kind = Kind::Latency;
  Target target;  ///< for cycles

  /// "measured latency", "weight size", "simulated cycles".
  std::string name() const;
  /// "3.21 ms", "5.9 MB", "1.2 M cycles".
  std::string text(double cost) const;
};

/// `latency`, `size`, or whatever open_target() takes.
Objective parse_objective(const std::string& text);

/// The precisions worth trying, where users name none.
std::vector<Precision> usual_precisions(const Objective& objective);

/// In milliseconds, bytes or cycles.
struct RecipeCost {
  double total = 0;
  std::vector<double> layers;  ///< with the conversions before each
  int64_t activation_bytes = 0;
};

/// Costs recipes of one model. Their times are taken in turns, so they compare within one call.
std::vector<RecipeCost> costs_of(std::span<const Recipe> recipes, const Objective& objective, Planner& planner,
                                 PlanPurpose purpose, const Sample& sample, const Progress& progress);

}  // namespace layerscope
