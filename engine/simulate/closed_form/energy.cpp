#include "engine/simulate/closed_form/energy.h"

namespace layerscope {
namespace {

// Picojoules at 45 nm, after Horowitz (ISSCC 2014). Integers scale from its 8-bit multiply and 32-bit add.
constexpr double kPerMultipliedBitPair = 0.2 / 64;
constexpr double kPerAddedBit = 0.1 / 32;
constexpr double kPerDdrBit = 640.0 / 32;
constexpr double kPerSmallMemoryBit = 5.0 / 32;
/// Assumed.
constexpr double kPerLargeMemoryBit = 10 * kPerSmallMemoryBit;
constexpr double kMicro = 1e-6;

}  // namespace

Energy energy_of(const Workload& work, const Counts& counts, bool small_memories) {
  if (work.kind == Workload::Kind::Free) return {};
  const int weights = work.weights.bits;
  const int activations = work.activations.bits;
  const bool integers = work.weights.is_integer() && work.activations.is_integer();
  const bool half = std::max(weights, activations) <= 16;
  const double multiply = integers ? kPerMultipliedBitPair * weights * activations : (half ? 1.1 : 3.7);
  const double add = integers ? kPerAddedBit * (weights + activations) : (half ? 0.4 : 0.9);

  const auto steps =
      static_cast<double>(work.results() * (work.window() * work.steps_per_input + work.steps_per_result));
  const auto moved_bits = static_cast<double>(counts.input_reads * activations + counts.filter_reads * weights +
                                              counts.output_writes * work.result_bits);
  return {kMicro * (static_cast<double>(work.macs) * (multiply + add) + steps * add),
          kMicro * moved_bits * (small_memories ? kPerSmallMemoryBit : kPerLargeMemoryBit),
          kMicro * static_cast<double>(counts.ddr_bits) * kPerDdrBit};
}

}  // namespace layerscope
