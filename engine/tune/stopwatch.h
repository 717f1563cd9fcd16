#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/graph/progress.h"
#include "engine/plan/plan.h"

namespace layerscope {

/// The least times of several runs. Whatever else the machine does only ever adds to a time.
struct LeastTimes {
  std::vector<double> step_ms;
  double total_ms = 0;  ///< their sum
};

/// Times plans of one model in turns, so that the machine's drift falls on all of them.
std::vector<LeastTimes> time_in_turns(std::span<const std::shared_ptr<const Plan>> plans, const Sample& sample,
                                      const Progress& progress);

/// For each layer of the model, its step and the conversions before it. A fused step counts for its first layer.
std::vector<double> layer_ms(const Plan& plan, const LeastTimes& times);

}  // namespace layerscope
