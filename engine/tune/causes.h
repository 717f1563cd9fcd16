#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/quantize/activation_format.h"
#include "engine/quantize/weight_rounding.h"

/// Why rounding a tensor or a layer's weights does harm.
namespace layerscope {

enum class Cause { None, OutlierRange, Clipping, TooFewLevels, DeadChannel };

/// "outlier range", "clipping", "too few levels", "dead channel" or "none".
std::string_view to_string(Cause cause);

struct Explanation {
  Cause cause = Cause::None;
  std::optional<int64_t> channel;
  std::string detail;
};

/// The squared errors that a format gives each channel of a tensor.
class ChannelErrors {
 public:
  /// `axis` is that of the statistics, or −1.
  ChannelErrors(Format format, const Shape& shape, int axis);

  /// One sample's real values, row-major.
  void add(std::span<const float> values);
  Explanation explain(const ChannelStatistics& statistics) const;

 private:
  Format format_;
  int64_t run_;  ///< values from one channel to the next
  int64_t count_ = 0;
  int64_t clipped_count_ = 0;
  std::vector<double> clipping_;
  std::vector<double> rounding_;
};

/// "12 times".
std::string times_text(double ratio);

/// For each channel, how far it gets from zero.
std::vector<float> magnitudes_of(const std::vector<float>& minimum, const std::vector<float>& maximum);

/// Outliers of at least this ratio to the other values, which a scale for each channel does not get around.
std::optional<Explanation> find_rare_values(const ChannelStatistics& statistics, float least_ratio);

/// What makes one scale from minimum to maximum a bad fit for a tensor; nothing if it is an even one.
std::optional<Explanation> find_uneven_range(const ChannelStatistics& statistics);

Explanation explain_weights(const Tensor& weights, const NumberType& type);

/// Weights as a runtime with 32-bit biases would have them.
struct OverflowingBias {
  FittedWeights weights;
  Explanation explanation;
};

/// Finds filters so small that their bias, in steps of the sum, does not fit 32 bits.
std::optional<OverflowingBias> find_overflowing_bias(const Layer& layer, int bits, float input_scale);

}  // namespace layerscope
