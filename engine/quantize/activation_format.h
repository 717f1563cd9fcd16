#pragma once

#include <optional>
#include <vector>

#include "engine/quantize/precision.h"
#include "engine/quantize/value_range.h"

namespace layerscope {

/// A layer that reads a tensor, as far as it bears on the choice of scales.
struct Reader {
  const Tensor* weights = nullptr;  ///< null for a layer that has none
  int64_t groups = 1;
  int weight_bits = 32;
  bool adds_channels = false;  ///< without weights: it adds the tensor to another, so all channels count alike

  bool operator==(const Reader&) const = default;
};

struct FormatRequest {
  NumberType type;
  bool power_of_two = false;
  std::optional<int> fraction_bits;
  int headroom = 0;  ///< high bits of the type that stay unused
  RangeMethod method = RangeMethod::LeastError;
  std::optional<ValueRange> range;  ///< set by hand; it gives one scale
  bool stand_in = false;            ///< as in Calibration
  int channel_axis = -1;            ///< −1 asks for one scale
  std::vector<Reader> readers;

  bool operator==(const FormatRequest&) const = default;
};

/// The integer format for a tensor. Between one scale and one for each channel, it takes what puts the least noise
/// into the readers' outputs: channel scales fold into their weights, where they cost or save precision in turn.
/// It uses only arithmetic that IEEE 754 defines to the bit, so every machine gets the same format.
Format choose_activation_format(const ChannelStatistics& statistics, const FormatRequest& request);

/// Unsigned codes that cover one range, or one for each channel along `axis`.
Format format_covering(const std::vector<ValueRange>& ranges, int bits, int axis = 0);

/// The real numbers that a channel's codes cover.
ValueRange range_of(const Format& format, int64_t channel);
/// Those that round to a code rather than saturate: half a step more at each end.
ValueRange unclipped_range(const Format& format, int64_t channel);

}  // namespace layerscope
