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

}  // namespace layerscope
