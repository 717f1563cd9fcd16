#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/graph/progress.h"
#include "engine/simulate/simulation.h"

namespace layerscope {

inline constexpr int64_t kMostSweepPoints = 100'000;

/// The values that one setting of a target takes.
struct SweepAxis {
  std::string key;
  std::vector<int64_t> values;
};

/// Reads "KEY=8,16,32".
SweepAxis parse_sweep_axis(Target target, std::string_view text);

/// The setting's value with up to `reach` halvings and doublings of it, or all of its choices.
SweepAxis sweep_around(Target target, std::string_view key, int reach);

struct SweepPoint {
  std::vector<int64_t> values;  ///< one for each axis
  int64_t cycles = 0;           ///< 0 where the target was refused
  double frames_per_second = 0;
  double utilization = 0;
  double energy = 0;  ///< microjoules
  bool fits = false;
  std::string verdict;  ///< or the refusal
};

/// Simulates every combination; the last axis changes fastest.
std::vector<SweepPoint> sweep(std::span<const LayerWork> layers, const Target& target, std::span<const SweepAxis> axes,
                              const Progress& progress = ignore_progress);

}  // namespace layerscope
