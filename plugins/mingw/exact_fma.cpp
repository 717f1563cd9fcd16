#include <bit>
#include <cmath>
#include <cstdint>

/// Replaces MinGW's, which rounds more than once and so disagrees with the processor's instruction.
extern "C" float fmaf(float a, float b, float c) {
  const double product = static_cast<double>(a) * b;  // exact
  const double sum = product + c;
  const double from_c = sum - product;
  const double lost = (product - (sum - from_c)) + (c - from_c);
  // An inexact sum is given an odd last bit, which keeps it off every tie between two floats.
  auto bits = std::bit_cast<int64_t>(sum);
  if (std::isfinite(sum) && lost != 0 && (bits & 1) == 0) bits += (lost > 0) == (sum > 0) ? 1 : -1;
  return static_cast<float>(std::bit_cast<double>(bits));
}
