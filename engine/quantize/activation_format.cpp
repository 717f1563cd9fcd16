#include "engine/quantize/activation_format.h"

#include <array>
#include <numeric>

#include "engine/quantize/fixed_point.h"

namespace layerscope {
namespace {

constexpr float kSmallestSpan = 1e-12F;
/// A channel that was silent while calibrating may still wake up.
constexpr float kSmallestChannelShare = 1.0F / 128;
/// A channel's extremes rest on few observations, the fewer the smaller its map.
constexpr float kMapMargin = 1.25F;
constexpr float kVectorMargin = 2;
/// Finer scales clip more easily on unseen pictures, so they have to earn their place.
constexpr double kRequiredGain = 1.1;
constexpr int64_t kSampledRows = 32;

struct Range {
  float low = 0;
  float high = 0;
  float span() const { return std::max(high - low, kSmallestSpan); }
};

struct Moments {
  float mean = 0;
  float square = 0;
};

Moments moments_of(const ChannelStatistics& statistics, size_t channel) {
  const float mean = statistics.mean[channel];
  return {mean, statistics.variance[channel] + mean * mean};
}

Moments overall_moments(const ChannelStatistics& statistics) {
  const auto count = static_cast<float>(statistics.mean.size());
  Moments total;
  for (size_t channel = 0; channel < statistics.mean.size(); ++channel) {
    total.mean += moments_of(statistics, channel).mean / count;
    total.square += moments_of(statistics, channel).square / count;
  }
  return total;
}

Range overall_range(const ChannelStatistics& statistics) {
  return {std::min(0.0F, std::ranges::min(statistics.minimum)), std::max(0.0F, std::ranges::max(statistics.maximum))};
}

/// With few codes, clipping the tail costs less than the coarser steps that would hold it. The factors minimise the
/// squared error for an exponential tail.
Range clip_tail(Range range, Moments moments, int bits) {
  constexpr std::array<float, 9> kTailFactor{0, 1.9F, 2.83F, 3.89F, 5.03F, 6.2F, 7.41F, 8.64F, 9.89F};
  if (bits >= 8) return range;
  if (range.low == 0 && moments.mean > 0) {
    return {0, std::min(range.high, kTailFactor[bits + 1] * moments.square / (2 * moments.mean))};
  }
  const float reach = kTailFactor[bits] * std::sqrt(std::max(0.0F, moments.square - moments.mean * moments.mean));
  return {std::clamp(moments.mean - reach, range.low, 0.0F), std::clamp(moments.mean + reach, 0.0F, range.high)};
}

/// Channel ranges that lie `blend` of the way, geometrically, from the tensor's range to their own.
Format blended_format(const ChannelStatistics& statistics, const FormatRequest& request, float blend) {
  const int bits = request.type.bits;
  const int32_t highest = (1 << bits) - 1;
  const Range seen = overall_range(statistics);
  const Range whole = clip_tail(seen, overall_moments(statistics), bits);
  const float margin = request.positions > 1 ? kMapMargin : kVectorMargin;
  const auto between = [&](float all, float own, float limit) {
    const float widened = std::min(std::max(own * margin, whole.span() * kSmallestChannelShare), limit);
    return std::pow(all, 1 - blend) * std::pow(widened, blend);
  };

  std::vector<float> scales;
  std::vector<int32_t> zeros;
  for (size_t channel = 0; channel < (blend > 0 ? statistics.mean.size() : 1); ++channel) {
    const Range own =
        clip_tail({std::min(0.0F, statistics.minimum[channel]), std::max(0.0F, statistics.maximum[channel])},
                  moments_of(statistics, channel), bits);
    const Range range{-between(-whole.low, -own.low, -seen.low), between(whole.high, own.high, seen.high)};
    scales.push_back(range.span() / static_cast<float>(highest));
    zeros.push_back(std::clamp(static_cast<int32_t>(std::lround(-range.low / scales.back())), 0, highest));
  }
  return Format::integer(0, highest, std::move(scales), std::move(zeros), request.channel_axis);
}

/// The noise power, up to a constant, that rounding the tensor and the reader's weights adds to the reader's output.
double noise_in(const Reader& reader, const Format& format, const ChannelStatistics& statistics) {
  double noise = 0;
  if (reader.weights == nullptr) {
    for (size_t channel = 0; channel < statistics.mean.size(); ++channel) noise += std::pow(format.scale(channel), 2);
    return noise;
  }
  const Shape& shape = reader.weights->shape;
  const int64_t columns = std::ssize(reader.weights->values) / shape[0];
  const int64_t taps = columns / shape[1];
  const int64_t row_step = shape[1] == 1 ? 1 : (shape[0] + kSampledRows - 1) / kSampledRows;
  for (int64_t row = 0; row < shape[0]; row += row_step) {
    const int64_t first_channel = row / (shape[0] / reader.groups) * shape[1];
    const float* weight = &reader.weights->values[row * columns];
    float largest = 0;
    double code_variance = 0;
    for (int64_t channel = first_channel; channel < first_channel + shape[1]; ++channel) {
      const float scale = format.scale(channel);
      code_variance += static_cast<double>(taps) * statistics.variance[channel] / scale / scale;
      for (int64_t tap = 0; tap < taps; ++tap) {
        const float folded = *weight++ * scale;
        noise += folded * folded;
        largest = std::max(largest, std::abs(folded));
      }
    }
    noise += std::pow(largest / largest_code(reader.weight_bits), 2) * code_variance;
  }
  return noise;
}

Format one_bit_format(const ChannelStatistics& statistics, const FormatRequest& request) {
  constexpr float kMeanMagnitudeOfNormal = 0.8F;
  const Moments moments = overall_moments(statistics);
  // The sign of a tensor that is never negative says nothing, so it gets the codes 0 and 1.
  const bool one_sided = overall_range(statistics).low == 0 && moments.mean > 0;
  float scale = one_sided ? moments.square / moments.mean : kMeanMagnitudeOfNormal * std::sqrt(moments.square);
  scale = std::max(scale, kSmallestSpan);
  if (request.power_of_two) {
    scale = scale_of_fraction_bits(request.fraction_bits.value_or(-static_cast<int>(std::lround(std::log2(scale)))));
  }
  return one_sided ? Format::integer(0, 1, {scale}, {0}) : Format::sign({scale});
}

Format power_of_two_format(const ChannelStatistics& statistics, const FormatRequest& request) {
  const int bits = request.type.bits;
  const Range range = clip_tail(overall_range(statistics), overall_moments(statistics), bits);
  const int fraction_bits = request.fraction_bits.value_or(fraction_bits_for(std::max(-range.low, range.high), bits));
  return Format::integer(-(1 << (bits - 1)), (1 << (bits - 1)) - 1, {scale_of_fraction_bits(fraction_bits)}, {0});
}

}  // namespace

float magnitude_of(const ChannelStatistics& statistics) {
  const Range range = overall_range(statistics);
  return std::max(-range.low, range.high);
}

Format choose_activation_format(const ChannelStatistics& statistics, const FormatRequest& request) {
  if (request.type.bits == 1) return one_bit_format(statistics, request);
  if (request.power_of_two) return power_of_two_format(statistics, request);

  const Format one_scale = blended_format(statistics, request, 0);
  if (request.channel_axis < 0 || statistics.mean.size() < 2) return one_scale;

  std::vector<double> one_scale_noise;
  one_scale_noise.reserve(request.readers.size());
  for (const Reader& reader : request.readers) one_scale_noise.push_back(noise_in(reader, one_scale, statistics));

  Format best = one_scale;
  auto least_noise = static_cast<double>(request.readers.size());
  for (const float blend : {0.25F, 0.5F, 0.75F, 1.0F}) {
    Format candidate = blended_format(statistics, request, blend);
    double noise = 0;
    for (size_t index = 0; index < request.readers.size(); ++index) {
      noise += noise_in(request.readers[index], candidate, statistics) / one_scale_noise[index];
    }
    if (!(noise * kRequiredGain < least_noise)) break;
    least_noise = noise;
    best = std::move(candidate);
  }
  return best;
}

}  // namespace layerscope
