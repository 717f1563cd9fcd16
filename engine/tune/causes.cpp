#include "engine/tune/causes.h"

#include <array>
#include <cmath>
#include <numeric>

#include "engine/graph/error.h"
#include "engine/report/text.h"

namespace layerscope {
namespace {

/// A value this many times the usual costs the others four bits.
constexpr float kOutlierRatio = 16;
constexpr float kWeightOutlierRatio = 24;
constexpr double kRareShare = 1e-3;

template <typename Number>
int64_t index_of_largest(const std::vector<Number>& numbers) {
  return std::ranges::max_element(numbers) - numbers.begin();
}

/// The magnitude that all but the rarest values that are not zero stay within.
float usual_magnitude(const Histogram& histogram) {
  std::vector<std::pair<float, float>> bins;
  double total = 0;
  for (size_t bin = 0; bin < histogram.centres.size(); ++bin) {
    if (histogram.centres[bin] == 0) continue;
    bins.emplace_back(std::abs(histogram.centres[bin]), histogram.shares[bin]);
    total += histogram.shares[bin];
  }
  std::ranges::sort(bins, std::greater());
  double above = 0;
  for (const auto& [magnitude, share] : bins) {
    above += share;
    if (above > kRareShare * total) return magnitude;
  }
  return 0;
}

}  // namespace

std::string times_text(double ratio) { return concatenate(std::llround(std::min(ratio, 1e15)), " times"); }

std::vector<float> magnitudes_of(const std::vector<float>& minimum, const std::vector<float>& maximum) {
  std::vector<float> magnitudes(minimum.size());
  std::ranges::transform(minimum, maximum, magnitudes.begin(),
                         [](float low, float high) { return std::max(-low, high); });
  return magnitudes;
}

std::optional<Explanation> find_rare_values(const ChannelStatistics& statistics, float least_ratio) {
  const std::vector<float> magnitudes = magnitudes_of(statistics.minimum, statistics.maximum);
  const int64_t loudest = index_of_largest(magnitudes);
  const float largest = magnitudes[loudest];
  const std::optional<int64_t> channel = magnitudes.size() > 1 ? std::optional(loudest) : std::nullopt;
  const float others = std::ranges::max(magnitudes_of(statistics.second_minimum, statistics.second_maximum));
  if (others > 0 && largest > least_ratio * others) {
    return Explanation{Cause::OutlierRange, channel,
                       concatenate("one sample reaches ", times_text(largest / others), " the range of the others")};
  }
  const float usual = usual_magnitude(statistics.histogram);
  if (usual == 0 || largest <= least_ratio * usual) return std::nullopt;
  return Explanation{Cause::OutlierRange, channel,
                     concatenate("rare values reach ", times_text(largest / usual), " the range of 99.9% of them")};
}

std::string_view to_string(Cause cause) {
  constexpr std::array kNames{"none", "outlier range", "clipping", "too few levels", "dead channel"};
  return kNames[static_cast<size_t>(cause)];
}

ChannelErrors::ChannelErrors(Format format, const Shape& shape, int axis)
    : format_(std::move(format)),
      run_(element_count(std::span(shape).subspan(axis + 1))),
      clipping_(axis < 0 ? 1 : shape[axis]),
      rounding_(clipping_.size()) {}

void ChannelErrors::add(std::span<const float> values) {
  if (!format_.has_codes()) return;
  count_ += std::ssize(values);
  for (int64_t start = 0; start < std::ssize(values); start += run_) {
    const int64_t channel = start / run_ % std::ssize(clipping_);
    const ValueRange range = unclipped_range(format_, channel);
    const float half_step = format_.scale(channel) / 2;
    float clipping = 0;
    float rounding = 0;
    for (const float value : values.subspan(start, run_)) {
      const float excess = std::max({0.0F, value - range.high, range.low - value});
      clipping += excess * excess;
      clipped_count_ += excess > 0;
      rounding += std::min(value * value, half_step * half_step / 3);
    }
    clipping_[channel] += clipping;
    rounding_[channel] += rounding;
  }
}

Explanation ChannelErrors::explain(const ChannelStatistics& statistics) const {
  if (!format_.has_codes()) return {Cause::TooFewLevels, {}, to_string(format_) + " has too few digits"};
  const bool has_channels = clipping_.size() > 1;
  if (std::reduce(clipping_.begin(), clipping_.end()) > std::reduce(rounding_.begin(), rounding_.end())) {
    return {Cause::Clipping, has_channels ? std::optional(index_of_largest(clipping_)) : std::nullopt,
            percent_text(static_cast<double>(clipped_count_) / static_cast<double>(count_)) +
                " of the values lie outside the range"};
  }
  if (auto outlier =
          format_.per_channel() ? find_rare_values(statistics, kOutlierRatio) : find_uneven_range(statistics))
    return *outlier;

  std::vector<double> relative = rounding_;
  const double floor = std::reduce(statistics.variance.begin(), statistics.variance.end()) / std::ssize(relative) / 100;
  for (size_t channel = 0; channel < relative.size(); ++channel)
    relative[channel] /= statistics.variance[channel] + floor;
  const int64_t worst = index_of_largest(relative);
  const double levels = std::min<double>(4 * std::sqrt(statistics.variance[worst]) / format_.scale(worst),
                                         format_.highest - format_.lowest);
  return {
      Cause::TooFewLevels, has_channels ? std::optional(worst) : std::nullopt,
      concatenate("most values fall on ", std::lround(levels) + 1, " of the ", int64_t{1} << format_.bits, " levels")};
}

std::optional<Explanation> find_uneven_range(const ChannelStatistics& statistics) {
  const std::vector<float> magnitudes = magnitudes_of(statistics.minimum, statistics.maximum);
  std::vector<std::pair<float, int64_t>> live;
  for (size_t channel = 0; channel < statistics.mean.size(); ++channel) {
    if (magnitudes[channel] > 0) live.emplace_back(magnitudes[channel], channel);
  }
  if (live.empty()) return std::nullopt;
  std::ranges::sort(live);
  const float median = live[(live.size() - 1) / 2].first;
  const auto [largest, loudest] = live.back();
  const auto [smallest, quietest] = live.front();
  const std::optional<int64_t> channel = magnitudes.size() > 1 ? std::optional(loudest) : std::nullopt;

  if (largest > kOutlierRatio * median) {
    const bool constant = statistics.maximum[loudest] - statistics.minimum[loudest] < largest / 1000;
    return Explanation{constant ? Cause::DeadChannel : Cause::OutlierRange, channel,
                       concatenate(constant ? "the channel is constant, at " : "the channel reaches ",
                                   times_text(largest / median), " the range of a typical one")};
  }
  if (std::optional<Explanation> rare = find_rare_values(statistics, kOutlierRatio)) return rare;
  if (median <= kOutlierRatio * smallest) return std::nullopt;
  return Explanation{Cause::OutlierRange, quietest,
                     concatenate("a typical channel has ", times_text(median / smallest), " the range of this one")};
}

Explanation explain_weights(const Tensor& weights, const NumberType& type) {
  const size_t columns = weights.values.size() / weights.shape[0];
  std::vector<float> largest;
  std::vector<float> ratios;
  for (size_t start = 0; start < weights.values.size(); start += columns) {
    const RowSummary row = summarise_row({&weights.values[start], columns});
    largest.push_back(row.largest);
    ratios.push_back(row.mean_magnitude > 0 ? row.largest / row.mean_magnitude : 0);
  }
  // The row with the largest weights has the coarsest steps.
  const int64_t worst = index_of_largest(largest);
  if (type.is_integer() && ratios[worst] > kWeightOutlierRatio) {
    return {Cause::OutlierRange, worst,
            concatenate("the filter's largest weight is ", times_text(ratios[worst]), " its average")};
  }
  return {Cause::TooFewLevels, worst, to_string(type) + " is too coarse for these weights"};
}

std::optional<OverflowingBias> find_overflowing_bias(const Layer& layer, int bits, float input_scale) {
  const auto* convolution = std::get_if<op::Convolution>(&layer.operation);
  const auto* dense = std::get_if<op::Dense>(&layer.operation);
  if (convolution == nullptr && dense == nullptr) return std::nullopt;
  const std::vector<float>& bias = convolution != nullptr ? convolution->bias : dense->bias;
  const Tensor& weights = *weights_of(layer.operation)[0]->tensor;
  const size_t columns = weights.values.size() / weights.shape[0];
  const WeightGrid grid{bits};

  std::vector<float> lost(bias.size());
  std::vector<float> magnitudes(bias.size());
  for (size_t row = 0; row < bias.size(); ++row) {
    const float most =
        row_scale({&weights.values[row * columns], columns}, grid) * input_scale * static_cast<float>(INT32_MAX);
    lost[row] = bias[row] - std::clamp(bias[row], -most, most);
    magnitudes[row] = std::abs(lost[row]);
  }
  if (bias.empty() || std::ranges::max(magnitudes) == 0) return std::nullopt;

  PackedWeights packed = round_weights(weights, convolution != nullptr ? convolution->groups : 1, grid);
  std::ranges::transform(lost, packed.mean_errors.begin(), std::negate());
  const int64_t worst = index_of_largest(magnitudes);
  return OverflowingBias{
      {grid, std::move(packed)},
      {Cause::DeadChannel, worst,
       concatenate("the filter is all but zero, so its bias of ", bias[worst], " overflows 32 bits")}};
}

}  // namespace layerscope
