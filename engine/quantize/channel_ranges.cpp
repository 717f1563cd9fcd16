#include "engine/quantize/channel_ranges.h"

#include <array>
#include <limits>
#include <numeric>

#include "engine/quantize/fixed_point.h"

namespace layerscope {
namespace {

using Ranges = std::vector<ValueRange>;

constexpr int64_t kSampledRows = 32;
/// A channel that was silent while calibrating may still wake up.
constexpr float kSilentShare = 1.0F / 8;
constexpr float kSmallestShare = 1e-5F;
constexpr double kQuietVarianceShare = 0.01;
/// Where the samples are not the user's, or all alike.
constexpr float kUnsureMargin = 1.5F;
/// The deviation, as a share of its span, that even a constant channel is taken to have.
constexpr float kSpreadOfSilence = 0.01F;
constexpr float kMostEqualising = 16;
/// Scales for each channel make exported models larger, so they have to earn their place.
constexpr double kRequiredGain = 1.05;

/// Predicts the noise that rounding a tensor and its readers' weights adds to the readers' outputs, as a share of their
/// variance. Channels count as independent.
class NoiseModel {
 public:
  NoiseModel(const ChannelStatistics& statistics, const FormatRequest& request)
      : variance_(statistics.variance),
        steps_(static_cast<float>((1 << request.type.bits) - 1)),
        gains_(variance_.size()) {
    for (const Reader& reader : request.readers) {
      if (reader.weights != nullptr && reader.weights->shape[1] > 1) {
        add_product(reader);
      } else {
        add_channelwise(reader.adds_channels);
      }
    }
  }

  /// For each channel, what noise of power 1 in it comes to.
  const std::vector<double>& gains() const { return gains_; }
  bool has_rounded_weights() const { return !rows_.empty(); }

  double rounding_noise(const Ranges& ranges) const {
    double noise = 0;
    for (size_t channel = 0; channel < gains_.size(); ++channel) {
      const double step = ranges[channel].span() / steps_;
      noise += gains_[channel] * step * step / 12;
    }
    return noise;
  }

  double weight_noise(const Ranges& ranges) const {
    std::vector<float> spans(ranges.size());
    std::vector<double> variance_before(ranges.size() + 1);
    for (size_t channel = 0; channel < ranges.size(); ++channel) {
      spans[channel] = ranges[channel].span();
      variance_before[channel + 1] = variance_before[channel] + variance_[channel] / spans[channel] / spans[channel];
    }
    double noise = 0;
    for (const Row& row : rows_) {
      float largest = 0;
      for (size_t index = 0; index < row.peaks.size(); ++index) {
        largest = std::max(largest, row.peaks[index] * spans[row.first_channel + index]);
      }
      noise += row.gain * largest * largest *
               (variance_before[row.first_channel + row.peaks.size()] - variance_before[row.first_channel]);
    }
    return noise;
  }

  /// For each channel, its largest weights against those of their rows.
  std::vector<float> column_sizes() const {
    std::vector<float> sizes(gains_.size());
    for (const Row& row : rows_) {
      for (size_t index = 0; index < row.peaks.size(); ++index) {
        sizes[row.first_channel + index] += static_cast<float>(row.gain) * row.peaks[index] * row.peaks[index];
      }
    }
    for (float& size : sizes) size = std::sqrt(size);
    return sizes;
  }

 private:
  struct Row {
    size_t first_channel = 0;
    std::vector<float> peaks;  ///< for each channel that it reads, the largest magnitude among the taps
    double gain = 0;
  };

  double total_variance(const std::vector<double>& gains) const {
    return std::inner_product(gains.begin(), gains.end(), variance_.begin(), double{std::numeric_limits<float>::min()});
  }

  void add_gains(const std::vector<double>& gains) {
    const double signal = total_variance(gains);
    for (size_t channel = 0; channel < gains.size(); ++channel) gains_[channel] += gains[channel] / signal;
  }

  /// A layer that keeps channels apart leaves it to later ones to weigh them, and those tend to amplify the small.
  void add_channelwise(bool alike) {
    std::vector<double> gains(variance_.size(), 1);
    const double floor = total_variance(gains) / static_cast<double>(gains.size()) * kQuietVarianceShare;
    for (size_t channel = 0; channel < gains.size() && !alike; ++channel) gains[channel] /= variance_[channel] + floor;
    add_gains(gains);
  }

  void add_product(const Reader& reader) {
    const Shape& shape = reader.weights->shape;
    const int64_t columns = std::ssize(reader.weights->values) / shape[0];
    const int64_t taps = columns / shape[1];
    const int64_t rows_in_group = shape[0] / reader.groups;
    const int64_t row_step = std::min(rows_in_group, (shape[0] + kSampledRows - 1) / kSampledRows);
    std::vector<double> gains(variance_.size());
    std::vector<Row> rows;
    for (int64_t index = 0; index < shape[0]; index += row_step) {
      Row& row =
          rows.emplace_back(Row{static_cast<size_t>(index / rows_in_group * shape[1]), std::vector<float>(shape[1])});
      const float* weight = &reader.weights->values[index * columns];
      for (int64_t channel = 0; channel < shape[1]; ++channel) {
        float squares = 0;
        for (int64_t tap = 0; tap < taps; ++tap, ++weight) {
          squares += *weight * *weight;
          row.peaks[channel] = std::max(row.peaks[channel], std::abs(*weight));
        }
        gains[row.first_channel + channel] += squares;
      }
    }
    add_gains(gains);
    if (reader.weight_bits > 16) return;
    // Fitting takes back much of the weights' error.
    constexpr double kLeftAfterFitting = 0.3;
    const double code = largest_code(reader.weight_bits);
    const double gain = kLeftAfterFitting * static_cast<double>(taps) / (12 * code * code * total_variance(gains));
    for (Row& row : rows) {
      row.gain = gain;
      rows_.push_back(std::move(row));
    }
  }

  const std::vector<float>& variance_;
  float steps_;
  std::vector<double> gains_;
  std::vector<Row> rows_;
};

/// How a channel's extreme becomes the end of its range.
struct Widening {
  float margin = 1;
  int own_quarters = 4;  ///< of 4: how far, geometrically, the end lies from the tensor's towards the channel's own

  /// All are magnitudes.
  float operator()(float own, float whole, float limit) const {
    const float share = std::clamp(own * margin / whole, kSmallestShare, limit / whole);
    const float root = std::sqrt(share);
    const std::array blends{1.0F, std::sqrt(root), root, root * std::sqrt(root), share};
    return whole > 0 ? whole * blends[own_quarters] : 0;
  }
};

class RangeSearch {
 public:
  RangeSearch(const ChannelStatistics& statistics, const FormatRequest& request, ValueRange whole)
      : statistics_(statistics), request_(request), whole_(whole), limit_(limit()), noise_(statistics, request) {}

  Ranges choose() const {
    const Ranges one_scale(channels(), whole_);
    const double one_scale_noise = noise_.rounding_noise(one_scale) + noise_.weight_noise(one_scale);

    Ranges best{whole_};
    double least = one_scale_noise / kRequiredGain;
    const auto consider = [&](Ranges ranges, double clipping) {
      const double noise = noise_.rounding_noise(ranges) + clipping + noise_.weight_noise(ranges);
      if (!(noise < least)) return;
      least = noise;
      best = std::move(ranges);
    };
    const Widening widening = best_widening();
    const Ranges tight = widened(widening);
    consider(tight, clipping_noise(widening, tight));
    if (!noise_.has_rounded_weights()) return best;
    for (Ranges& ranges : equalised(tight)) {
      const double clipping = clipping_noise(widening, ranges);
      consider(std::move(ranges), clipping);
    }
    return best;
  }

 private:
  size_t channels() const { return statistics_.mean.size(); }

  ValueRange limit() const {
    const ValueRange seen = seen_range(statistics_);
    if (request_.method != RangeMethod::LeastError) return whole_;
    return {std::min(seen.low, whole_.low), std::max(seen.high, whole_.high)};
  }

  /// With few codes, clipping a channel's tail costs less than the coarser steps that would hold it. The factors suit
  /// an exponential tail up to 4 bits, and above that the heavier tails that real channels have.
  ValueRange without_tail(ValueRange range, size_t channel) const {
    constexpr std::array<float, 9> kTailFactor{0, 1.9F, 2.83F, 3.89F, 5.03F, 6.2F, 9, 13, 20};
    const int bits = request_.type.bits;
    if (bits >= 8 || request_.method != RangeMethod::LeastError) return range;
    const float mean = statistics_.mean[channel];
    const float variance = statistics_.variance[channel];
    if (range.low == 0 && mean > 0) {
      return {0, std::min(range.high, kTailFactor[bits + 1] * (variance + mean * mean) / (2 * mean))};
    }
    const float reach = kTailFactor[bits] * std::sqrt(variance);
    return {std::clamp(mean - reach, range.low, 0.0F), std::clamp(mean + reach, 0.0F, range.high)};
  }

  ValueRange widened(Widening widening, float minimum, float maximum) const {
    return {-widening(-minimum, -whole_.low, -limit_.low), widening(maximum, whole_.high, limit_.high)};
  }

  Ranges widened(Widening widening) const {
    Ranges ranges(channels());
    for (size_t channel = 0; channel < channels(); ++channel) {
      ValueRange own{std::min(0.0F, statistics_.minimum[channel]), std::max(0.0F, statistics_.maximum[channel])};
      own = own == ValueRange() ? ValueRange{whole_.low * kSilentShare, whole_.high * kSilentShare}
                                : without_tail(own, channel);
      ranges[channel] = widened(widening, own.low, own.high);
    }
    return ranges;
  }

  /// Leaves out each channel's most extreme sample, and takes how much of that one the widening would have clipped.
  double clipping_noise(Widening widening, const Ranges& ranges) const {
    // An extreme has neighbours that clip with it, and all of them err to one side.
    constexpr double kValuesClipped = 6;
    double noise = 0;
    for (size_t channel = 0; channel < channels(); ++channel) {
      const float minimum = statistics_.minimum[channel];
      const float maximum = statistics_.maximum[channel];
      const ValueRange all = widened(widening, minimum, maximum);
      const ValueRange rest =
          widened(widening, statistics_.second_minimum[channel], statistics_.second_maximum[channel]);
      const float room = std::max(1.0F, ranges[channel].span() / all.span());
      const double excess = std::max({0.0F, maximum - rest.high * room, rest.low * room - minimum});
      noise += noise_.gains()[channel] * excess * excess;
    }
    return noise * kValuesClipped / statistics_.observations;
  }

  Widening best_widening() const {
    if (request_.method != RangeMethod::LeastError) return {};
    Widening best;
    double least = std::numeric_limits<double>::infinity();
    const bool unsure = request_.stand_in || statistics_.maximum == statistics_.second_maximum;
    for (const int own_quarters : {4, 3, 2, 1}) {
      for (const float margin : {1.0F, 1.25F, 1.6F}) {
        const Widening widening{unsure ? margin * kUnsureMargin : margin, own_quarters};
        const Ranges ranges = widened(widening);
        const double noise = noise_.rounding_noise(ranges) + clipping_noise(widening, ranges);
        if (!(noise < least)) continue;
        least = noise;
        best = widening;
      }
    }
    return best;
  }

  /// Ever wider ranges. The weights' noise is least where a channel's span goes with √(its deviation / its weights).
  std::vector<Ranges> equalised(const Ranges& tight) const {
    const std::vector<float> sizes = noise_.column_sizes();
    const float smallest_size = std::ranges::max(sizes) * 1e-3F + std::numeric_limits<float>::min();
    std::vector<float> wishes(channels());
    for (size_t channel = 0; channel < channels(); ++channel) {
      const float spread = std::sqrt(statistics_.variance[channel]) + tight[channel].span() * kSpreadOfSilence;
      wishes[channel] = std::sqrt(spread / (sizes[channel] + smallest_size)) / tight[channel].span();
    }
    std::vector<float> sorted = wishes;
    std::ranges::nth_element(sorted, sorted.begin() + std::ssize(sorted) / 2);
    const float typical = sorted[sorted.size() / 2];

    std::vector<Ranges> candidates;
    for (const float strength : {0.35F, 0.7F, 1.0F, 1.4F, 2.0F, 3.0F, 5.0F}) {
      Ranges& ranges = candidates.emplace_back(tight);
      for (size_t channel = 0; channel < channels(); ++channel) {
        const float factor = std::clamp(strength * wishes[channel] / typical, 1.0F, kMostEqualising);
        ranges[channel] = {tight[channel].low * factor, tight[channel].high * factor};
      }
    }
    return candidates;
  }

  const ChannelStatistics& statistics_;
  const FormatRequest& request_;
  ValueRange whole_;
  ValueRange limit_;  ///< what no margin takes a channel beyond
  NoiseModel noise_;
};

}  // namespace

std::vector<ValueRange> choose_channel_ranges(const ChannelStatistics& statistics, const FormatRequest& request,
                                              ValueRange whole) {
  if (whole == ValueRange()) return {whole};
  return RangeSearch(statistics, request, whole).choose();
}

}  // namespace layerscope
