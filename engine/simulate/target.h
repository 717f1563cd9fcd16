#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

#include "engine/quantize/precision.h"

/// The accelerators that can be simulated. settings.h describes every field, and docs/targets.md their files.
namespace layerscope {

/// Multiply-accumulates that one core finishes in a cycle.
struct MacRates {
  int64_t int1 = 64;
  int64_t int2 = 32;
  int64_t int4 = 16;
  int64_t int8 = 8;
  int64_t int16 = 4;
  int64_t int32 = 1;
  int64_t float16 = 2;  ///< bf16 too
  int64_t float32 = 1;

  /// The slower of the two operands' rates.
  int64_t of(const NumberType& weights, const NumberType& activations) const;

  bool operator==(const MacRates&) const = default;
};

/// Choices that the user fixed, by layer name or by "#3" for the third layer with weights.
template <typename Choice>
using Pins = std::map<std::string, Choice>;

/// A grid of rows × columns partitions, in sets of `reducing` that share out the inputs of the same sums. All three are
/// powers of two.
struct Partitions {
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t reducing = 1;

  int64_t count() const { return rows * columns; }
  bool operator==(const Partitions&) const = default;
};

/// A Quadric-like mesh of side × side cores in lockstep, each holding one output pixel. No silicon validates it.
struct CoreArray {
  int64_t side = 16;
  int64_t border = 2;
  int64_t local_bytes = 4096;
  int64_t link_bits = 32;
  int64_t broadcast_bits = 64;
  int64_t on_chip_bytes = int64_t{8} << 20;
  int64_t weight_buffer_bytes = int64_t{64} << 10;
  int64_t on_chip_bytes_per_cycle = 128;
  int64_t random_stores_per_cycle = 16;
  int64_t ddr_bytes_per_cycle = 16;
  MacRates mac_rates;
  bool partitioning = true;
  Pins<Partitions> pins;

  bool operator==(const CoreArray&) const = default;
};

enum class Dataflow { OutputStationary, WeightStationary, InputStationary };

struct SystolicArray {
  int64_t rows = 32;
  int64_t columns = 32;
  Dataflow dataflow = Dataflow::WeightStationary;
  int64_t input_buffer_bytes = int64_t{64} << 10;
  int64_t filter_buffer_bytes = int64_t{64} << 10;
  int64_t output_buffer_bytes = int64_t{64} << 10;
  int64_t ddr_bytes_per_cycle = 0;  ///< 0 never stalls
  MacRates mac_rates{8, 4, 2, 1, 1, 1, 1, 1};

  bool operator==(const SystolicArray&) const = default;
};

/// A stage works on `pe` outputs at once, and takes `simd` inputs for each in a cycle.
struct Folding {
  int64_t pe = 1;
  int64_t simd = 1;

  bool operator==(const Folding&) const = default;
};

struct Resources {
  int64_t luts = 0;
  int64_t flip_flops = 0;
  int64_t half_brams = 0;  ///< 18 Kbit each
  int64_t dsps = 0;

  Resources& operator+=(const Resources& other);
  bool operator==(const Resources&) const = default;
};

/// A streaming dataflow design: one pipeline stage for each layer.
struct Fpga {
  int64_t luts = 53'200;
  int64_t flip_flops = 106'400;
  int64_t brams = 140;
  int64_t dsps = 220;
  int64_t usable_logic_percent = 70;
  int64_t usable_blocks_percent = 80;
  int64_t frames_per_second = 0;  ///< 0 folds for the highest rate that fits
  int64_t ddr_bytes_per_cycle = 8;
  bool reloads = true;  ///< the host sends every table and scalar again between frames
  Pins<Folding> pins;

  Resources part() const { return {luts, flip_flops, 2 * brams, dsps}; }
  Resources usable() const;
  bool operator==(const Fpga&) const = default;
};

struct Target {
  std::string name;  ///< for display; may be empty
  int64_t clock_mhz = 1000;
  std::variant<CoreArray, SystolicArray, Fpga> design;

  bool operator==(const Target&) const = default;
};

/// "Quadric-like core array, 16×16 at 1000 MHz".
std::string to_string(const Target& target);
/// "2×4", or "2×4, reducing 2".
std::string to_string(const Partitions& partitions);
/// "16 PE × 3 SIMD".
std::string to_string(const Folding& folding);

/// The bytes that DDR delivers in a cycle; 0 for no limit.
int64_t ddr_bytes_per_cycle(const Target& target);

}  // namespace layerscope
