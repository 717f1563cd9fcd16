#pragma once

#include <optional>

#include "engine/execute/executor.h"
#include "engine/plan/lowering.h"
#include "engine/stepped/machines/machine.h"

namespace layerscope::stepped {

/// Runs operands through a simulated machine, and returns its sums.
using Machine = std::function<std::vector<double>(const Workload&, const Operands&)>;

/// A layer's first output, as real numbers in row-major order.
struct LayerValues {
  std::vector<float> simulated;
  std::vector<float> engine;
  bool must_be_exact = true;  ///< false where floats are summed, which may happen in any order
  float step = 0;             ///< the coarsest of the output format, for that case
};

/// Gives the machine the layer's inputs as the executor's last run left them, and rounds its sums as the plan says.
/// Nothing for a layer whose arithmetic no machine does.
std::optional<LayerValues> layer_values(const Executor& executor, const Node& node, const Workload& work,
                                        const Machine& machine);

}  // namespace layerscope::stepped
