#include "engine/quantize/activation_format.h"

#include "engine/quantize/channel_ranges.h"
#include "engine/quantize/fixed_point.h"

namespace layerscope {
namespace {

/// With more than 8 bits, room for values that calibration did not meet costs next to nothing.
constexpr float kUnseenMargin = 1.5F;

ValueRange whole_range(const ChannelStatistics& statistics, const FormatRequest& request) {
  if (request.range) return *request.range;
  const int bits = request.type.bits;
  ValueRange range = choose_range(statistics, bits, request.method);
  if (request.method != RangeMethod::LeastError || bits <= 8) return range;
  const float margin = kUnseenMargin * (request.stand_in ? kUnseenMargin : 1);
  // An end that several samples reach exactly is a clamp, which no value passes.
  const bool varied = statistics.maximum != statistics.second_maximum;
  if (!varied || std::ranges::min(statistics.second_minimum) != range.low) range.low *= margin;
  if (!varied || std::ranges::max(statistics.second_maximum) != range.high) range.high *= margin;
  return range;
}

Format one_bit_format(const ChannelStatistics& statistics, const FormatRequest& request) {
  double magnitude = 0;
  double square = 0;
  for (size_t bin = 0; bin < statistics.histogram.centres.size(); ++bin) {
    const double value = statistics.histogram.centres[bin];
    magnitude += statistics.histogram.shares[bin] * std::abs(value);
    square += statistics.histogram.shares[bin] * value * value;
  }
  // The sign of a tensor that is never negative says nothing, so it gets the codes 0 and 1.
  const bool one_sided = seen_range(statistics).low == 0 && magnitude > 0;
  const ValueRange typical{0, static_cast<float>(one_sided ? square / magnitude : magnitude)};
  float scale = std::max(request.range.value_or(typical).magnitude(), ValueRange().span());
  if (request.power_of_two) {
    scale = scale_of_fraction_bits(request.fraction_bits.value_or(fraction_bits_of_scale(scale * std::sqrt(2.0F))));
  }
  return one_sided ? Format::integer(0, 1, {scale}, {0}) : Format::sign({scale});
}

/// Fixed point has one scale for a tensor. Where the planner chooses it and only depthwise layers read the tensor,
/// quiet channels get further fraction bits: those layers would amplify their noise, and shift each channel anyway.
std::vector<float> fixed_point_scales(const ChannelStatistics& statistics, const FormatRequest& request, int bits,
                                      int fraction_bits) {
  constexpr float kChannelMargin = 8;
  constexpr int kMostFurtherBits = 8;
  const auto depthwise = [](const Reader& reader) {
    return reader.weights != nullptr && reader.weights->shape[1] == 1;
  };
  const float common = scale_of_fraction_bits(fraction_bits);
  if (request.headroom == 0 || request.fraction_bits || request.range || request.channel_axis < 0 ||
      !std::ranges::all_of(request.readers, depthwise)) {
    return {common};
  }
  std::vector<float> scales;
  for (size_t channel = 0; channel < statistics.mean.size(); ++channel) {
    const float magnitude = ValueRange{statistics.minimum[channel], statistics.maximum[channel]}.magnitude();
    const int own = magnitude > 0 ? fraction_bits_for(magnitude * kChannelMargin, bits) : fraction_bits;
    scales.push_back(scale_of_fraction_bits(std::clamp(own, fraction_bits, fraction_bits + kMostFurtherBits)));
  }
  const bool uneven = 4 * std::ranges::count(scales, common) < 3 * std::ssize(scales);
  return uneven ? scales : std::vector{common};
}

Format power_of_two_format(const ChannelStatistics& statistics, const FormatRequest& request) {
  const int bits = request.type.bits - request.headroom;
  const int fraction_bits =
      request.fraction_bits.value_or(fraction_bits_for(whole_range(statistics, request).magnitude(), bits));
  const std::vector<float> scales = fixed_point_scales(statistics, request, bits, fraction_bits);
  return Format::integer(-(1 << (bits - 1)), (1 << (bits - 1)) - 1, scales, std::vector<int32_t>(scales.size()),
                         request.channel_axis);
}

}  // namespace

Format format_covering(const std::vector<ValueRange>& ranges, int bits, int axis) {
  const int32_t highest = (1 << bits) - 1;
  std::vector<float> scales;
  std::vector<int32_t> zeros;
  for (const ValueRange& range : ranges) {
    scales.push_back(range.span() / static_cast<float>(highest));
    zeros.push_back(std::clamp(static_cast<int32_t>(std::lround(-range.low / scales.back())), 0, highest));
  }
  return Format::integer(0, highest, std::move(scales), std::move(zeros), axis);
}

ValueRange range_of(const Format& format, int64_t channel) {
  return {format.real_of(format.lowest, channel), format.real_of(format.highest, channel)};
}

ValueRange unclipped_range(const Format& format, int64_t channel) {
  const ValueRange range = range_of(format, channel);
  return {range.low - format.scale(channel) / 2, range.high + format.scale(channel) / 2};
}

Format choose_activation_format(const ChannelStatistics& statistics, const FormatRequest& request) {
  if (request.type.bits == 1) return one_bit_format(statistics, request);
  if (request.power_of_two) return power_of_two_format(statistics, request);
  const ValueRange whole = whole_range(statistics, request);
  const bool one_scale = request.range || request.channel_axis < 0 || statistics.mean.size() < 2;
  return format_covering(one_scale ? std::vector{whole} : choose_channel_ranges(statistics, request, whole),
                         request.type.bits, request.channel_axis);
}

}  // namespace layerscope
