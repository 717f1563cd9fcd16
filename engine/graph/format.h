#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace layerscope {

enum class Encoding {
  Float32,
  BFloat16,
  Float16,
  Integer,  ///< codes lowest…highest
  Sign,     ///< codes −1 and +1; zero rounds to +1
};

/// How real numbers are stored. For Integer and Sign, real = (code − zero) × scale.
struct Format {
  Encoding encoding = Encoding::Float32;
  int bits = 32;
  int32_t lowest = 0;
  int32_t highest = 0;
  /// The axis that `scales` and `zeros` run along when they hold more than one entry. For weights it is 0.
  int axis = 0;
  /// Equally long. A weight's scale may be negative, which is how a batch norm folds in without moving a code.
  std::vector<float> scales;
  std::vector<int32_t> zeros;

  static Format bfloat16() { return {.encoding = Encoding::BFloat16, .bits = 16}; }
  static Format float16() { return {.encoding = Encoding::Float16, .bits = 16}; }
  /// Its width is the fewest bits that hold the codes.
  static Format integer(int32_t lowest, int32_t highest, std::vector<float> scales, std::vector<int32_t> zeros,
                        int axis = 0);
  static Format sign(std::vector<float> scales, int axis = 0);

  bool has_codes() const { return encoding == Encoding::Integer || encoding == Encoding::Sign; }
  bool per_channel() const { return scales.size() > 1; }
  float scale(int64_t channel) const { return scales[per_channel() ? channel : 0]; }
  int32_t zero(int64_t channel) const { return zeros[per_channel() ? channel : 0]; }

  /// The nearest code (ties to even), saturated. Only for formats that have codes.
  int32_t code_of(float real, int64_t channel) const;
  float real_of(int32_t code, int64_t channel) const {
    return static_cast<float>(int64_t{code} - zero(channel)) * scale(channel);
  }

  bool operator==(const Format&) const = default;
};

/// "fp32", "bf16", "fp16", "int4" or "1 bit".
std::string to_string(const Format& format);

}  // namespace layerscope
