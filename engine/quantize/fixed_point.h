#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace layerscope {

inline constexpr int kMostFractionBits = 48;
/// A bias of more steps joins after the multiplication, as a float. That keeps a dead filter's large bias right.
inline constexpr double kLargestIntegerBias = 1 << 24;

/// Adding and removing 1.5 × 2²³ rounds to even and, unlike nearbyint, vectorises on every processor.
inline float round_small(float value) {
  constexpr float kRounder = 12582912;
  return (value + kRounder) - kRounder;
}

/// The largest code of a signed integer of that width.
inline double largest_code(int bits) { return std::max(1.0, std::ldexp(1.0, bits - 1) - 1); }

/// The most fraction bits with which a signed integer of that width still holds `magnitude`.
inline int fraction_bits_for(float magnitude, int bits) {
  if (!(magnitude > 0)) return bits - 1;
  return std::clamp(std::ilogb(largest_code(bits) / magnitude), -kMostFractionBits, kMostFractionBits);
}

inline float scale_of_fraction_bits(int fraction_bits) { return std::ldexp(1.0F, -fraction_bits); }

inline int fraction_bits_of_scale(float scale) { return -std::ilogb(scale); }

}  // namespace layerscope
