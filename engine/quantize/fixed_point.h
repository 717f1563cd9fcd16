#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace layerscope {

/// The largest code of a signed integer of that width.
inline double largest_code(int bits) { return std::max(1.0, std::ldexp(1.0, bits - 1) - 1); }

/// The most fraction bits with which a signed integer of that width still holds `magnitude`.
inline int fraction_bits_for(float magnitude, int bits) {
  constexpr int kMost = 48;
  return magnitude > 0 ? std::clamp(std::ilogb(largest_code(bits) / magnitude), -kMost, kMost) : bits - 1;
}

inline float scale_of_fraction_bits(int fraction_bits) { return std::ldexp(1.0F, -fraction_bits); }

inline int fraction_bits_of_scale(float scale) { return -std::ilogb(scale); }

}  // namespace layerscope
