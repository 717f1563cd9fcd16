#include "engine/simulate/closed_form/stage_resources.h"

#include <algorithm>
#include <bit>

namespace layerscope {
namespace {

constexpr Resources kFloatMultiplier{139, 145, 0, 2};
constexpr Resources kFloatAdder{401, 541, 0, 0};
constexpr Resources kStageControl{300, 300, 0, 0};
constexpr int64_t kDspLongSide = 25;
constexpr int64_t kDspShortSide = 18;
/// Narrower operands than this multiply in LUTs.
constexpr int kNarrowestDspOperand = 5;
/// Up to this width, an output is found by comparing the sum with thresholds.
constexpr int64_t kWidestThresholded = 4;

Resources times(const Resources& each, int64_t count) {
  return {each.luts * count, each.flip_flops * count, each.half_brams * count, each.dsps * count};
}

/// FINN's estimator adds a tenth to what the operators take. Each LUT's output is assumed to be registered.
Resources logic(int64_t luts) { return {ceil_div(luts * 11, 10), luts}; }

int64_t bits_for(int64_t count) { return std::bit_width(static_cast<uint64_t>(count)); }

/// Shallow memories are made of LUTs. Others take BRAMs, with their depth rounded up to a power of two.
Resources memory(int64_t width, int64_t depth) {
  constexpr int64_t kDeepestLutMemory = 32;
  constexpr std::array<std::pair<int64_t, int64_t>, 6> kHalfBramShapes{
      {{36, 512}, {18, 1024}, {9, 2048}, {4, 4096}, {2, 8192}, {1, 16384}}};
  if (depth <= kDeepestLutMemory) return {ceil_div(width, 2)};
  const auto rounded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(depth)));
  int64_t fewest = INT64_MAX;
  for (const auto& [wide, deep] : kHalfBramShapes)
    fewest = std::min(fewest, ceil_div(width, wide) * ceil_div(rounded, deep));
  return {.half_brams = fewest};
}

bool is_float(const Workload& work) { return !work.weights.is_integer() || !work.activations.is_integer(); }

/// 16-bit floats are assumed to take half of what fp32 takes.
Resources float_unit(const Resources& unit, const Workload& work) {
  if (std::max(work.weights.bits, work.activations.bits) > 16) return unit;
  return {unit.luts / 2, unit.flip_flops / 2, 0, unit.dsps / 2};
}

Resources adders(const Workload& work, int64_t count, int64_t bits) {
  return is_float(work) ? times(float_unit(kFloatAdder, work), count) : logic(count * bits);
}

Resources multiplier_lanes(const Workload& work, int64_t lanes) {
  const auto [narrow, wide] = std::minmax(work.weights.bits, work.activations.bits);
  const int64_t bits = narrow + wide;
  if (is_float(work)) return times(float_unit(kFloatMultiplier, work), lanes) += adders(work, lanes, bits);
  // An XNOR and its share of a population count.
  if (wide == 1) return logic(3 * lanes);
  if (narrow < kNarrowestDspOperand) return logic(lanes * bits * (2 * ceil_div(bits, 6) + 1));
  // Two products of 8 bits share one DSP.
  const int64_t dsps =
      wide <= 8 ? ceil_div(lanes, 2) : lanes * ceil_div(wide, kDspLongSide) * ceil_div(narrow, kDspShortSide);
  return adders(work, lanes, bits) += {.dsps = dsps};
}

/// What turns one PE's sums into outputs.
Resources finisher(const Workload& work, int64_t sum_bits, int64_t turns) {
  Resources resources = adders(work, work.residual ? 2 : 1, sum_bits);
  resources += times(memory(work.activations.bits, table_entries(work)), work.lookup_tables);
  if (work.scalars == 0) return resources;
  if (is_float(work) || work.result_bits > kWidestThresholded) {
    resources +=
        is_float(work) ? float_unit(kFloatMultiplier, work) : Resources{32, 32, 0, ceil_div(sum_bits, kDspLongSide)};
    return resources += memory(sum_bits + kDspShortSide, turns);
  }
  const int64_t threshold_bits = ((int64_t{1} << work.result_bits) - 1) * sum_bits;
  resources += logic(threshold_bits);
  return resources += memory(threshold_bits, turns);
}

Resources counters(const StageMapping& mapping) {
  int64_t bits = 0;
  for (const auto& chain : {std::span<const Counter>(mapping.positions), std::span<const Counter>(mapping.taps)}) {
    // An adder, and comparisons for the wrap and for the map's two borders.
    for (const Counter& counter : chain) bits += counter.wrap > 1 ? 4 * bits_for(counter.stride * counter.wrap) : 0;
  }
  return logic(bits);
}

/// Buffers are as wide as the lanes that read them.
Resources buffers(const Workload& work, const StageMapping& mapping, const Folding& folding) {
  const int64_t bits = work.activations.bits;
  const int64_t lanes = folding.simd * std::min(folding.pe, work.groups);
  // Where each result needs only the values that have just come, two words do.
  if (!work.multiplies() && !work.reorders && mapping.span == 1 && work.steps_per_input == 0)
    return memory(lanes * bits, 2);
  const int64_t pixels = work.reorders ? mapping.stream_pixels : mapping.buffer_pixels;
  Resources resources = memory(lanes * bits, ceil_div(pixels * work.groups * work.inputs, lanes));
  // A residual waits while the other branch fills its line buffers, here taken to be two.
  if (work.residual) {
    resources += memory(folding.pe * bits, ceil_div(2 * mapping.span * work.groups * work.outputs, folding.pe));
  }
  return resources;
}

}  // namespace

Resources stage_resources(const Workload& work, const StageMapping& mapping, const Folding& folding) {
  Resources resources = kStageControl;
  resources += counters(mapping);
  resources += buffers(work, mapping, folding);
  const int64_t lanes = folding.pe * folding.simd;
  const int64_t turns = ceil_div(work.groups * work.outputs, folding.pe);
  if (work.multiplies()) {
    const int64_t depth = turns * ceil_div(work.window(), folding.simd) * (work.computed_weights ? 2 : 1);
    resources += multiplier_lanes(work, lanes);
    resources += times(memory(folding.simd * work.weights.bits, depth), folding.pe);
  } else {
    resources += adders(work, lanes * work.steps_per_input, work.activations.bits);
  }
  if (work.steps_per_result > 0 || work.lookup_tables > 0) {
    resources +=
        times(finisher(work, work.weights.bits + work.activations.bits + bits_for(work.window()), turns), folding.pe);
  }
  return resources;
}

}  // namespace layerscope
