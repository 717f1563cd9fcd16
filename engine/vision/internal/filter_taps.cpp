#include "engine/vision/internal/filter_taps.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace layerscope {
namespace {

double triangle(double distance) { return std::max(0.0, 1 - distance); }

/// Keys' cubic with a = −0.5; OpenCV's has −0.75.
double cubic(double distance) {
  if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1;
  return distance < 2 ? (((distance - 5) * distance + 8) * distance - 4) * -0.5 : 0;
}

Taps taps_around(double center, double widening, int source_size, bool bicubic) {
  const double reach = (bicubic ? 2 : 1) * widening;
  const int first = std::max(static_cast<int>(std::floor(center - reach + 0.5)), 0);
  const int end = std::min(static_cast<int>(std::floor(center + reach + 0.5)), source_size);

  std::vector<double> weights(end - first);
  for (int pixel = first; pixel < end; ++pixel) {
    const double distance = std::abs((pixel - center + 0.5) * (1 / widening));
    weights[pixel - first] = bicubic ? cubic(distance) : triangle(distance);
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Taps taps{first, std::vector<int32_t>(weights.size())};
  std::ranges::transform(weights, taps.weights.begin(), [&](double weight) {
    return static_cast<int32_t>(std::lround(weight / total * (1 << kTapFractionBits)));
  });
  return taps;
}

/// The position is summed step by step, because its rounding decides which of two equally near pixels Pillow takes.
std::vector<Taps> nearest_taps(int source_size, const AxisResize& axis, double scale) {
  std::vector<Taps> taps;
  double position = axis.start + scale / 2;
  for (int64_t pixel = 0; pixel < axis.skipped + axis.kept; ++pixel) {
    if (pixel >= axis.skipped) {
      taps.push_back({std::min(static_cast<int>(position), source_size - 1), {1 << kTapFractionBits}});
    }
    position += scale;
  }
  return taps;
}

}  // namespace

std::vector<Taps> filter_taps(int source_size, const AxisResize& axis, Preprocessing::Filter filter) {
  const double scale = axis.length / static_cast<double>(axis.resized);
  if (filter == Preprocessing::Filter::Nearest) return nearest_taps(source_size, axis, scale);

  std::vector<Taps> taps(axis.kept);
  for (int pixel = 0; pixel < axis.kept; ++pixel) {
    const double center = axis.start + (static_cast<double>(axis.skipped + pixel) + 0.5) * scale;
    taps[pixel] = taps_around(center, std::max(scale, 1.0), source_size, filter == Preprocessing::Filter::Bicubic);
  }
  return taps;
}

}  // namespace layerscope
