#include "engine/quantize/value_range.h"

namespace layerscope {
namespace {

constexpr double kPercentileTail = 1e-4;
constexpr float kNarrowingStep = 0.92F;
constexpr int kNarrowingSteps = 64;

double squared_error(const Histogram& histogram, ValueRange range, int bits) {
  // Clipping errs to one side on just the values that matter most, while rounding errors cancel.
  constexpr double kClippingHarm = 4;
  const double step = range.span() / static_cast<double>((1 << bits) - 1);
  double error = 0;
  for (size_t bin = 0; bin < histogram.centres.size(); ++bin) {
    const double value = histogram.centres[bin];
    const double excess = std::max({0.0, value - range.high, range.low - value});
    const double rounding = std::min(value * value, step * step / 12);
    error += histogram.shares[bin] * (rounding + (bits > 4 ? kClippingHarm : 1) * excess * excess);
  }
  return error;
}

ValueRange least_error_range(const Histogram& histogram, ValueRange best, int bits) {
  // From 8 bits on, the best range ends among values that are too rare for the histogram to have met them.
  if (bits >= 8) return best;
  double least = squared_error(histogram, best, bits);
  for (float ValueRange::*end : {&ValueRange::high, &ValueRange::low}) {
    ValueRange trial = best;
    for (int step = 0; step < kNarrowingSteps && trial.*end != 0; ++step) {
      trial.*end *= kNarrowingStep;
      const double error = squared_error(histogram, trial, bits);
      if (error > 2 * least) break;
      if (error >= least) continue;
      least = error;
      best = trial;
    }
  }
  return best;
}

ValueRange percentile_range(const Histogram& histogram, ValueRange seen) {
  ValueRange range = seen;
  double below = 0;
  for (size_t bin = 0; bin < histogram.centres.size(); ++bin) {
    const float centre = histogram.centres[bin];
    if (bin > 0 && below <= kPercentileTail) range.low = std::clamp(centre, seen.low, 0.0F);
    below += histogram.shares[bin];
    if (below < 1 - kPercentileTail || bin + 1 == histogram.centres.size()) continue;
    range.high = std::clamp(centre, 0.0F, seen.high);
    break;
  }
  return range;
}

}  // namespace

ValueRange seen_range(const ChannelStatistics& statistics) {
  return {std::min(0.0F, std::ranges::min(statistics.minimum)), std::max(0.0F, std::ranges::max(statistics.maximum))};
}

ValueRange choose_range(const ChannelStatistics& statistics, int bits, RangeMethod method) {
  const ValueRange seen = seen_range(statistics);
  if (method == RangeMethod::MinMax) return seen;
  return method == RangeMethod::Percentile ? percentile_range(statistics.histogram, seen)
                                           : least_error_range(statistics.histogram, seen, bits);
}

double share_outside(const Histogram& histogram, ValueRange range) {
  constexpr float kHalfBin = 1 + 1.0F / 32;
  double share = 0;
  for (size_t bin = 0; bin < histogram.centres.size(); ++bin) {
    const float centre = histogram.centres[bin];
    if (centre < range.low * kHalfBin || centre > range.high * kHalfBin) share += histogram.shares[bin];
  }
  return share;
}

}  // namespace layerscope
