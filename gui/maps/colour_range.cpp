#include "gui/maps/colour_range.h"

#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace layerscope::gui {

ColourRange full_range(std::span<const float> values) {
  ColourRange range{std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
  for (const float value : values) {
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range.low <= range.high ? range : ColourRange{};
}

ColourRange typical_range(std::span<const float> values) {
  constexpr size_t kSamples = 4096;
  // A step that shares no factor with the size visits every channel, row and column alike.
  size_t step = values.size() / kSamples + 1;
  while (std::gcd(step, values.size()) != 1) ++step;
  std::vector<float> samples;
  for (size_t index = 0; index < values.size(); index += step) {
    if (std::isfinite(values[index])) samples.push_back(values[index]);
  }
  if (samples.empty()) return {};
  const auto ranked = [&](size_t rank) {
    std::nth_element(samples.begin(), samples.begin() + static_cast<ptrdiff_t>(rank), samples.end());
    return samples[rank];
  };
  const size_t tail = samples.size() / 200;
  const ColourRange inner{ranked(tail), ranked(samples.size() - 1 - tail)};
  // Sparse maps, such as a segmenter's, are all outliers: only then is every value read.
  return inner.low < inner.high ? inner : full_range(values);
}

}  // namespace layerscope::gui
