#pragma once

#include <random>
#include <span>

#include "engine/simulate/target.h"
#include "engine/simulate/workload.h"

namespace layerscope::testing {

/// Small accelerators with awkward sizes, tight memories and slow buses, so that every kind of stall happens.
class RandomTargets {
 public:
  explicit RandomTargets(unsigned seed) : random_(seed) {}

  /// One of each kind, with some of these layers pinned. Every layer fits.
  std::vector<Target> for_layers(std::span<const LayerWork> layers);

  int64_t between(int64_t lowest, int64_t highest) {
    return lowest + static_cast<int64_t>(random_() % (highest - lowest + 1));
  }
  int64_t pick(std::initializer_list<int64_t> values) { return values.begin()[random_() % values.size()]; }

 private:
  MacRates rates();
  CoreArray core_array(std::span<const LayerWork> layers);
  SystolicArray systolic_array();
  Fpga fpga(std::span<const LayerWork> layers);

  std::mt19937 random_;
};

}  // namespace layerscope::testing
