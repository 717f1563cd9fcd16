#include "engine/simulate/target.h"

#include <algorithm>
#include <array>

#include "engine/graph/error.h"
#include "engine/graph/operations.h"

namespace layerscope {

int64_t MacRates::of(const NumberType& weights, const NumberType& activations) const {
  const auto rate = [this](const NumberType& type) {
    if (!type.is_integer()) return type.bits > 16 ? float32 : float16;
    if (type.bits > 8) return type.bits > 16 ? int32 : int16;
    if (type.bits > 2) return type.bits > 4 ? int8 : int4;
    return type.bits > 1 ? int2 : int1;
  };
  return std::min(rate(weights), rate(activations));
}

Resources& Resources::operator+=(const Resources& other) {
  luts += other.luts;
  flip_flops += other.flip_flops;
  half_brams += other.half_brams;
  dsps += other.dsps;
  return *this;
}

Resources Fpga::usable() const {
  return {luts * usable_logic_percent / 100, flip_flops * usable_logic_percent / 100,
          2 * brams * usable_blocks_percent / 100, dsps * usable_blocks_percent / 100};
}

std::string to_string(const Target& target) {
  const std::string design = std::visit(
      Overloaded{
          [](const CoreArray& array) { return concatenate("Quadric-like core array, ", array.side, "×", array.side); },
          [](const SystolicArray& array) {
            constexpr std::array kStationary{"output", "weight", "input"};
            return concatenate("Systolic array, ", array.rows, "×", array.columns, ", ",
                               kStationary[static_cast<size_t>(array.dataflow)], "-stationary",
                               array.ddr_bytes_per_cycle == 0 ? ", stall-free" : "", ",");
          },
          [](const Fpga& /*fpga*/) { return std::string("Streaming dataflow on an FPGA"); }},
      target.design);
  return concatenate(target.name, target.name.empty() ? "" : ": ", design, " at ", target.clock_mhz, " MHz");
}

std::string to_string(const Partitions& partitions) {
  return concatenate(partitions.rows, "×", partitions.columns,
                     partitions.reducing > 1 ? concatenate(", reducing ", partitions.reducing) : "");
}

std::string to_string(const Folding& folding) { return concatenate(folding.pe, " PE × ", folding.simd, " SIMD"); }

int64_t ddr_bytes_per_cycle(const Target& target) {
  return std::visit([](const auto& design) { return design.ddr_bytes_per_cycle; }, target.design);
}

}  // namespace layerscope
