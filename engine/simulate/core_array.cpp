#include "engine/simulate/core_array.h"

#include <cmath>

#include "engine/graph/error.h"

namespace layerscope {
namespace {

constexpr int kLongestSide = 256;

void check_positive(double setting, std::string_view name) {
  if (!(setting > 0) || !std::isfinite(setting)) refuse("A core array's ", name, " must be above 0, not ", setting);
}

}  // namespace

CoreArray core_array(int side) {
  return {.side = side, .on_chip_bytes_per_cycle = 8.0 * side, .ddr_bytes_per_cycle = 1.0 * side};
}

CoreArray parse_target(std::string_view name) {
  if (name == "core-array") return core_array();
  std::string presets;
  for (const int side : kCoreArraySides) {
    const std::string preset = concatenate("core-array:", side);
    if (name == preset || name == concatenate(preset, 'x', side)) return core_array(side);
    presets += (presets.empty() ? "" : ", ") + preset;
  }
  refuse("There is no target \"", name, "\". The targets are ", presets);
}

std::string to_string(const CoreArray& target) {
  return concatenate("Quadric-like core array, ", target.side, "×", target.side, " at ", target.clock_mhz, " MHz");
}

void check_target(const CoreArray& target) {
  if (target.side < 1 || target.side > kLongestSide) {
    refuse("A core array has 1 to ", kLongestSide, " cores a side, not ", target.side);
  }
  check_positive(target.clock_mhz, "clock");
  const MacRates& rates = target.mac_rates;
  for (const double rate :
       {rates.int1, rates.int2, rates.int4, rates.int8, rates.int16, rates.int32, rates.float16, rates.float32}) {
    check_positive(rate, "MAC rate");
  }
  check_positive(target.broadcast_bits, "broadcast width");
  check_positive(target.link_bits, "link width");
  check_positive(static_cast<double>(target.local_bytes), "local memory");
  check_positive(static_cast<double>(target.on_chip_bytes), "on-chip memory");
  check_positive(target.on_chip_bytes_per_cycle, "on-chip bandwidth");
  check_positive(target.ddr_bytes_per_cycle, "DDR bandwidth");
}

}  // namespace layerscope
