#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace layerscope {

/// Multiply-accumulates that one core finishes in a cycle. The wider of a layer's two operands picks the rate.
struct MacRates {
  double int1 = 64;
  double int2 = 32;
  double int4 = 16;
  double int8 = 8;
  double int16 = 4;
  double int32 = 1;
  double float16 = 2;  ///< bf16 too
  double float32 = 1;

  bool operator==(const MacRates&) const = default;
};

/// A Quadric-like mesh of side × side cores in lockstep, each holding one output pixel. No silicon validates it.
struct CoreArray {
  int side = 16;
  double clock_mhz = 1000;
  MacRates mac_rates;
  int broadcast_bits = 64;  ///< a cycle, of weights, to all cores at once
  int link_bits = 32;       ///< a cycle, between neighbouring cores
  int64_t local_bytes = 4096;
  int64_t on_chip_bytes = int64_t{8} << 20;
  double on_chip_bytes_per_cycle = 128;
  double ddr_bytes_per_cycle = 16;

  bool operator==(const CoreArray&) const = default;
};

inline constexpr std::array kCoreArraySides{8, 16, 32};

/// The preset with that many cores a side; its memory buses grow with it.
CoreArray core_array(int side = 16);

/// Reads `core-array` or `core-array:N` (also `:NxN`). Refuses other names, listing the presets.
CoreArray parse_target(std::string_view name);

/// "Quadric-like core array, 16×16 at 1000 MHz".
std::string to_string(const CoreArray& target);

/// Refuses a target that cannot exist, naming the setting.
void check_target(const CoreArray& target);

}  // namespace layerscope
