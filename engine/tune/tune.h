#pragma once

#include "engine/tune/judge.h"
#include "engine/tune/objective.h"
#include "engine/workflow/ranges.h"

namespace layerscope {

inline constexpr size_t kFewestTuningSamples = 4;

struct TuneOptions {
  /// The budget; at least one is given. Only a classifier has a top-1 to drop.
  std::optional<double> max_drop;
  std::optional<double> min_sqnr_db;
  Objective objective;
  std::vector<Precision> precisions;  ///< that layers may take; empty for the usual ones
  int64_t most_activation_bytes = 0;  ///< 0 for no limit
};

/// A recipe on the front of accuracy against cost.
struct FrontPoint {
  Recipe recipe;
  double cost = 0;  ///< of the whole recipe, conversions included
  int64_t activation_bytes = 0;
  /// Its weights are fitted, and `divergence` was measured on samples that were held out. Else that is predicted.
  bool confirmed = false;
  Divergence divergence;
  std::optional<double> drop;  ///< for a classifier: the points of top-1 that the divergence is expected to cost
};

struct TuneResult {
  std::vector<FrontPoint> front;  ///< the cheapest first
  size_t chosen = 0;              ///< the cheapest confirmed point within the budget
  double file_cost = 0;           ///< of the model as its file has it
  double int8_cost = 0;
  size_t fitted_samples = 0;
  size_t held_out_samples = 0;
};

/// Finds the cheapest recipe within the budget. It keeps the pinned layers, ranges and methods of `setup.recipe`, and
/// calibrates on most of `samples`. Refuses a budget that no allowed recipe meets.
TuneResult tune(const Setup& setup, const SampleSet& samples, const TuneOptions& options, const EngineOptions& engine,
                const Progress& progress = ignore_progress);

}  // namespace layerscope
