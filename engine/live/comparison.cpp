#include "engine/live/comparison.h"

#include <cmath>

#include "engine/execute/difference.h"
#include "engine/quantize/activation_format.h"

namespace layerscope {
namespace {

double clipped_share(const Tensor& tensor, const Format& format) {
  if (format.encoding != Encoding::Integer) return 0;
  const int64_t run = element_count(std::span(tensor.shape).subspan(format.per_channel() ? format.axis + 1 : 0));
  int64_t clipped = 0;
  for (int64_t start = 0; start < std::ssize(tensor.values); start += run) {
    const ValueRange range = unclipped_range(format, start / run % std::ssize(format.scales));
    for (const float value : std::span(tensor.values).subspan(start, run))
      clipped += value < range.low || value > range.high;
  }
  return static_cast<double>(clipped) / static_cast<double>(tensor.values.size());
}

}  // namespace

LayerComparison compare_layer(int layer, Tensor exact, Tensor rounded, const Format& format, int channel_axis) {
  LayerComparison result{.sqnr_db = sqnr_db(exact.values, rounded.values),
                         .cosine = cosine_similarity(exact.values, rounded.values),
                         .clipped_share = clipped_share(exact, format)};
  result.exact = feature_maps_of(layer, std::move(exact), channel_axis);
  result.rounded = feature_maps_of(layer, std::move(rounded), channel_axis);
  for (int channel = 0; channel < result.exact.count; ++channel) {
    const std::span<const float> left = result.exact.map(channel);
    const std::span<const float> right = result.rounded.map(channel);
    double squares = 0;
    for (size_t index = 0; index < left.size(); ++index)
      squares += (left[index] - right[index]) * (left[index] - right[index]);
    result.channel_errors.push_back(std::isnan(squares) ? INFINITY
                                                        : std::sqrt(squares / static_cast<double>(left.size())));
  }
  return result;
}

}  // namespace layerscope
