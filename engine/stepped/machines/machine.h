#pragma once

#include <functional>
#include <vector>

#include "engine/simulate/simulation.h"

/// Machines that run a layer cycle by cycle on real values. They share the mappings with the closed form, and none of
/// its arithmetic.
namespace layerscope::stepped {

/// How a layer that has no weights combines the elements of a window.
struct Reducer {
  double start = 0;
  double (*combine)(double, double) = [](double sum, double value) { return sum + value; };
};

/// Integers travel as code − zero. Floats hold those exactly, and doubles their sums.
struct Operands {
  std::vector<float> inputs;   ///< [plane][group][input channel][padded pixel]
  std::vector<float> weights;  ///< [plane, if they are computed][group][output][input channel][tap]
  Reducer reducer;
};

struct LayerRun {
  LayerRun(const Workload& work, int64_t rows, int64_t columns)
      : cores{rows, columns, std::vector<int64_t>(rows * columns)}, sums(work.results()) {}

  Counts counts;
  CoreMap cores;
  std::vector<double> sums;  ///< [plane][group][output][position]
};

/// Called now and then; it may throw to cancel.
using Heartbeat = std::function<void()>;

LayerRun run_layer(const CoreArray& array, const Workload& work, const Partitions& partitions, const Operands& operands,
                   const Heartbeat& heartbeat);
LayerRun run_layer(const SystolicArray& array, const Workload& work, const Operands& operands,
                   const Heartbeat& heartbeat);
/// The second of two frames, once the stage's buffer is as full as it will be from then on.
LayerRun run_layer(const Fpga& fpga, const Workload& work, const Folding& folding, const Operands& operands,
                   const Heartbeat& heartbeat);

}  // namespace layerscope::stepped
