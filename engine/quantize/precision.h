#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/graph/format.h"

namespace layerscope {

/// The kind and width of number that users choose; calibration turns it into a Format.
struct NumberType {
  enum class Kind { Float32, BFloat16, Float16, Fixed16, Integer };
  Kind kind = Kind::Float32;
  int bits = 32;

  static NumberType integer(int bits) { return {Kind::Integer, bits}; }
  bool is_integer() const { return kind == Kind::Fixed16 || kind == Kind::Integer; }
  /// Integers of 17 to 32 bits are rounded to their grid but computed in fp32.
  bool is_emulated() const { return kind == Kind::Integer && bits > 16; }
  bool has_codes() const { return is_integer() && !is_emulated(); }

  bool operator==(const NumberType&) const = default;
};

/// One layer's precision. `activations` is the type in which it reads its inputs.
struct Precision {
  NumberType weights;
  NumberType activations;
  /// One power-of-two scale for each tensor and no zero point, as fx16 always has. The fields below apply only then;
  /// left empty, they follow from the ranges.
  bool power_of_two = false;
  std::optional<int> weight_fraction_bits;
  std::optional<int> activation_fraction_bits;
  /// The sum moves right by this many bits: the output has weight + activation − shift fraction bits.
  std::optional<int> output_shift;
  /// For fx16: high bits of the input that stay unused, so that sums fit 32 bits. Left empty, the planner chooses.
  std::optional<int> headroom;
  /// In a 3×3 convolution of stride 1, narrows the weights until Winograd's transform of them fits a byte.
  bool winograd = false;

  bool operator==(const Precision&) const = default;
};

/// Reads `fp32`, `bf16`, `fp16`, `fx16`, `intN`, `binary`, `wXaY`, or two types as `WEIGHTS/ACTIVATIONS` (`int4/fp16`),
/// followed by any of `:pow2`, `:wfrac=N`, `:afrac=N`, `:shift=N`, `:headroom=N` and `:winograd`. Refuses other text,
/// listing these forms.
Precision parse_precision(std::string_view text);

/// The shortest text that parse_precision reads back to the same value.
std::string to_string(const Precision& precision);
std::string to_string(const NumberType& type);

/// Whether a file's own rounding already meets an integer type, so that its codes are used as they are.
bool already_within(const Format& given, const NumberType& type);

NumberType type_of(const Format& format);
/// The format of a type that has no codes.
Format float_format(const NumberType& type);

}  // namespace layerscope
