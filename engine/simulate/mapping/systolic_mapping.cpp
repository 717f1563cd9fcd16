#include "engine/simulate/mapping/systolic_mapping.h"

#include <algorithm>
#include <cmath>

namespace layerscope {

SystolicMapping::SystolicMapping(const SystolicArray& array, const Workload& work)
    : rounds(work.sequential || work.computed_weights ? work.planes : 1),
      lanes(array.mac_rates.of(work.weights, work.activations)),
      m(work.planes / rounds * work.positions()),
      n(work.outputs),
      k(ceil_div(work.window(), lanes)),
      array_(array),
      work_(work),
      input_bits_(
          std::min(ceil_div(work.input_bits(), rounds * work.groups), m * work.window() * work.activations.bits)) {
  const Dataflow flow = array.dataflow;
  down = flow == Dataflow::OutputStationary ? m : k;
  across = flow == Dataflow::InputStationary ? m : n;
  time = flow == Dataflow::OutputStationary ? k : (flow == Dataflow::WeightStationary ? m : n);
}

int64_t SystolicMapping::folds() const {
  return rounds * work_.groups * ceil_div(down, array_.rows) * ceil_div(across, array_.columns);
}

int64_t SystolicMapping::ddr_bits(const Fold& fold) const {
  const int64_t word_bits = lanes * work_.weights.bits;
  const auto inputs = [&](int64_t words) {
    const double share = static_cast<double>(words) / static_cast<double>(m * k);
    return static_cast<int64_t>(std::ceil(share * static_cast<double>(input_bits_)));
  };
  const bool inputs_held = !fold.first_across && input_bits_ <= 8 * array_.input_buffer_bytes;
  const auto fit_filter_buffer = [&](int64_t words) { return words * word_bits <= 8 * array_.filter_buffer_bytes; };
  const bool filters_held = !fold.first_round && !work_.computed_weights && fit_filter_buffer(work_.groups * n * k);
  const int64_t finished_bits = work_.result_bits + (work_.residual ? work_.activations.bits : 0);

  if (array_.dataflow == Dataflow::OutputStationary) {
    const bool held = filters_held || (!fold.first_down && fit_filter_buffer(fold.columns * k));
    return (inputs_held ? 0 : inputs(fold.rows * k)) + (held ? 0 : fold.columns * k * word_bits) +
           fold.rows * fold.columns * finished_bits;
  }

  // Partial sums that overfill the output buffer go out after each fold and come back for the next.
  const int64_t sums = fold.columns * time;
  const bool sums_spill = sums * work_.sum_bits() > 8 * array_.output_buffer_bytes;
  const int64_t trips = sums_spill ? (fold.first_down ? 0 : 1) + (fold.last_down ? 0 : 1) : 0;
  const int64_t outputs = sums * (trips * work_.sum_bits() + (fold.last_down ? finished_bits : 0));
  if (array_.dataflow == Dataflow::WeightStationary) {
    return outputs + (inputs_held ? 0 : inputs(fold.rows * m)) +
           (filters_held ? 0 : fold.rows * fold.columns * word_bits);
  }
  const bool held = filters_held || (!fold.first_across && fit_filter_buffer(n * k));
  return outputs + inputs(fold.rows * fold.columns) + (held ? 0 : fold.rows * n * word_bits);
}

}  // namespace layerscope
