#pragma once

#include <cstdint>
#include <vector>

#include "engine/graph/graph.h"

namespace layerscope::describe {

/// Stand-in weights for profiling, the same on every run and machine.
class RandomWeights {
 public:
  /// Uniform about `mean`. Refuses to go past 2^29 numbers in all.
  Tensor draw(const Shape& shape, float mean, float deviation);

  /// The deviation that gives a sum of `terms` products with `input` a mean square near 1, so that activations neither
  /// vanish nor overflow in a deep network.
  float deviation_for(const Graph& graph, ValueId input, int64_t terms);

  bool was_used() const { return drawn_ > 0; }

 private:
  float estimate_mean_square(const Layer& layer) const;

  uint64_t state_ = 1;
  int64_t drawn_ = 0;
  std::vector<float> mean_squares_;  ///< by value
  size_t estimated_layers_ = 0;
};

}  // namespace layerscope::describe
