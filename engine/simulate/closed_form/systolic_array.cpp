#include "engine/simulate/closed_form/systolic_array.h"

#include "engine/simulate/closed_form/steps.h"
#include "engine/simulate/mapping/systolic_mapping.h"

namespace layerscope {
namespace {

/// A fold that uses part of the array still pays for filling and draining all of it.
Counts fold_counts(const SystolicArray& array, const SystolicMapping& mapping, const Fold& fold) {
  const bool preloads = array.dataflow != Dataflow::OutputStationary;
  Counts counts{.ddr_bits = mapping.ddr_bits(fold)};
  counts.spend(Activity::Mac, mapping.time);
  counts.spend(Activity::Fill, (preloads ? 2 : 1) * array.rows + array.columns - 2);
  return counts;
}

void count_accesses(const SystolicArray& array, const SystolicMapping& mapping, SimulatedLayer& layer) {
  const int64_t products = mapping.rounds * layer.work.groups;
  const int64_t down = ceil_div(mapping.down, array.rows);
  const int64_t across = ceil_div(mapping.across, array.columns);
  const Dataflow flow = array.dataflow;
  const int64_t filter_passes = flow == Dataflow::OutputStationary ? down : across;
  layer.input_reads = products * mapping.m * layer.work.window() * (flow == Dataflow::InputStationary ? 1 : across);
  layer.filter_reads =
      products * mapping.n * layer.work.window() * (flow == Dataflow::WeightStationary ? 1 : filter_passes);
  layer.output_writes = products * mapping.m * mapping.n * (flow == Dataflow::OutputStationary ? 1 : down);
}

/// A row of ALUs below the array takes one result for each column at a time.
Counts on_vector_unit(const SystolicArray& array, const Workload& work) {
  Counts counts{.ddr_bits = vector_ddr_bits(work),
                .input_reads = work.results() * work.window(),
                .output_writes = work.results()};
  const int64_t steps = work.window() * work.steps_per_input + work.steps_per_result;
  counts.spend(Activity::OtherCompute, ceil_div(work.results(), array.columns) * std::max<int64_t>(steps, 1));
  return Steps(counts, array.ddr_bytes_per_cycle).total();
}

}  // namespace

void run_on(const SystolicArray& array, SimulatedLayer& layer) {
  Counts& counts = layer;
  if (!layer.work.multiplies()) {
    counts = on_vector_unit(array, layer.work);
    layer.compute_cycles = layer.cycles_of(Activity::OtherCompute);
    return;
  }
  const SystolicMapping mapping(array, layer.work);
  const auto run_round = [&](const Block& round) {
    const Steps product = in_blocks(mapping.across, array.columns, [&](const Block& across) {
      return in_blocks(mapping.down, array.rows, [&](const Block& down) {
        const Fold fold{down.size, across.size, down.first, down.last, across.first, round.first};
        return Steps(fold_counts(array, mapping, fold), array.ddr_bytes_per_cycle);
      });
    });
    return Steps().then(product, layer.work.groups);
  };
  counts = in_blocks(mapping.rounds, 1, run_round).total();
  count_accesses(array, mapping, layer);
  layer.compute_cycles = layer.cycles - layer.cycles_of(Activity::Ddr);
  layer.peak_macs = array.rows * array.columns * mapping.lanes;
  layer.utilization = static_cast<double>(layer.work.results() * mapping.k) /
                      static_cast<double>(array.rows * array.columns) / static_cast<double>(layer.cycles);
}

CoreMap busy_cores(const SystolicArray& array, const SimulatedLayer& layer) {
  CoreMap map{array.rows, array.columns, std::vector<int64_t>(array.rows * array.columns), layer.cycles};
  if (!layer.work.multiplies()) return map;
  const SystolicMapping mapping(array, layer.work);
  for (int64_t column = 0; column < array.columns; ++column) {
    map.busy[column] =
        mapping.rounds * layer.work.groups * mapping.time * dealt_to(column, array.columns, mapping.across);
  }
  for (int64_t row = array.rows - 1; row >= 0; --row) {
    const int64_t folds = dealt_to(row, array.rows, mapping.down);
    for (int64_t column = 0; column < array.columns; ++column)
      map.busy[row * array.columns + column] = folds * map.busy[column];
  }
  return map;
}

}  // namespace layerscope
