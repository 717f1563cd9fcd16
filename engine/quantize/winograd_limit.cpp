#include "engine/quantize/winograd_limit.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace layerscope {
namespace {

constexpr size_t kKernelTaps = 9;

/// The largest magnitude of a, a ± b + c and c.
template <typename Number>
Number largest_of_line(Number a, Number b, Number c) {
  return std::max({std::abs(a), std::abs(c), std::abs(a + c) + std::abs(b)});
}

template <typename Number>
Number largest_of_kernel(const Number* g) {
  const std::array outer{g[0] + g[6], g[1] + g[7], g[2] + g[8]};
  return std::max({largest_of_line(g[0], g[1], g[2]), largest_of_line(g[6], g[7], g[8]),
                   largest_of_line(outer[0] + g[3], outer[1] + g[4], outer[2] + g[5]),
                   largest_of_line(outer[0] - g[3], outer[1] - g[4], outer[2] - g[5])});
}

}  // namespace

float largest_transformed(std::span<const float> row) {
  float largest = 0;
  for (size_t start = 0; start < row.size(); start += kKernelTaps) {
    largest = std::max(largest, largest_of_kernel(&row[start]));
  }
  return largest;
}

void limit_transformed(std::span<int32_t> codes) {
  for (size_t start = 0; start < codes.size(); start += kKernelTaps) {
    const std::span<int32_t> kernel = codes.subspan(start, kKernelTaps);
    while (largest_of_kernel(kernel.data()) > kLargestTransformedCode) {
      int32_t* best = nullptr;
      int32_t least = INT32_MAX;
      for (int32_t& code : kernel) {
        if (code == 0) continue;
        const int32_t step = code > 0 ? 1 : -1;
        code -= step;
        if (const int32_t largest = largest_of_kernel(kernel.data()); largest < least) {
          least = largest;
          best = &code;
        }
        code += step;
      }
      *best -= *best > 0 ? 1 : -1;
    }
  }
}

}  // namespace layerscope
