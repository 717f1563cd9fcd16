#include "engine/simulate/simulation.h"

#include <cmath>

#include "engine/graph/error.h"
#include "engine/simulate/mapping/systolic_mapping.h"

namespace layerscope {

std::string_view to_string(Activity activity) {
  constexpr std::array<std::string_view, kActivities.size()> kNames{
      "MAC", "other compute", "predication", "neighbour", "on-chip", "DDR", "fill and drain"};
  return kNames[static_cast<size_t>(activity)];
}

std::span<const Activity> activities_of(const Target& target) {
  static constexpr std::array kOfPipelines{Activity::Mac, Activity::OtherCompute, Activity::Fill, Activity::Ddr};
  if (std::holds_alternative<CoreArray>(target.design)) return std::span(kActivities).first(kActivities.size() - 1);
  return kOfPipelines;
}

void Counts::add(const Counts& other, int64_t times) {
  for (const Activity activity : kActivities) spend(activity, times * other.cycles_of(activity));
  transfer_cycles += times * other.transfer_cycles;
  ddr_bits += times * other.ddr_bits;
  input_reads += times * other.input_reads;
  filter_reads += times * other.filter_reads;
  output_writes += times * other.output_writes;
}

std::string verdict(const Simulation& simulation) {
  if (simulation.build && !simulation.build->shortage.empty()) return "Does not fit: " + simulation.build->shortage;
  if (simulation.cycles == 0) return "Nothing to compute";
  // Rounded down, so that 29.96 never reads as 30.
  const double rate = simulation.frames_per_second;
  const double digits = std::pow(10, std::max(0.0, 2 - std::floor(std::log10(rate))));
  const std::string text =
      rate >= 100 ? std::to_string(static_cast<int64_t>(rate)) : concatenate(std::floor(rate * digits) / digits);
  return concatenate(text, " fps, bound by ", to_string(simulation.bound),
                     simulation.bottleneck < 0 ? "" : " in " + simulation.layers[simulation.bottleneck].name);
}

std::string_view validation_of(const Target& target) {
  constexpr std::array<std::string_view, 3> kValidations{
      "No figure of this model has been compared with silicon.",
      "Compute cycles and buffer reads agree with SCALE-Sim; stalls and energy are unvalidated.",
      "Cycles agree with FINN, and LUTs and BRAMs lie within 30% of its 1-bit builds; LUTs for wider numbers, "
      "flip-flops, DSPs and energy are unvalidated."};
  return kValidations[target.design.index()];
}

std::string mapping_text(const Target& target, const SimulatedLayer& layer) {
  if (layer.work.kind == Workload::Kind::Free) return {};
  if (const auto* array = std::get_if<SystolicArray>(&target.design)) {
    if (!layer.work.multiplies()) return "vector unit";
    const int64_t folds = SystolicMapping(*array, layer.work).folds();
    return concatenate(folds, folds == 1 ? " fold" : " folds");
  }
  const bool folded = std::holds_alternative<Fpga>(target.design);
  return (folded ? to_string(layer.folding) : to_string(layer.partitions)) + (layer.is_pinned() ? " (pinned)" : "");
}

}  // namespace layerscope
