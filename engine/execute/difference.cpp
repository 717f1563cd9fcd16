#include "engine/execute/difference.h"

#include <cmath>
#include <limits>

namespace layerscope {

double sqnr_db(std::span<const float> exact, std::span<const float> approximate) {
  double signal = 0;
  double noise = 0;
#pragma omp simd reduction(+ : signal, noise)
  for (size_t index = 0; index < exact.size(); ++index) {
    const double value = exact[index];
    const double error = value - approximate[index];
    signal += value * value;
    noise += error * error;
  }
  return noise == 0 ? std::numeric_limits<double>::infinity() : 10 * std::log10(signal / noise);
}

double cosine_similarity(std::span<const float> left, std::span<const float> right) {
  double product = 0;
  double left_power = 0;
  double right_power = 0;
#pragma omp simd reduction(+ : product, left_power, right_power)
  for (size_t index = 0; index < left.size(); ++index) {
    product += static_cast<double>(left[index]) * right[index];
    left_power += static_cast<double>(left[index]) * left[index];
    right_power += static_cast<double>(right[index]) * right[index];
  }
  if (left_power == 0 || right_power == 0) return left_power == right_power ? 1 : 0;
  return product / std::sqrt(left_power * right_power);
}

}  // namespace layerscope
