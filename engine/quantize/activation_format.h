#pragma once

#include <optional>
#include <vector>

#include "engine/quantize/calibration.h"
#include "engine/quantize/precision.h"

namespace layerscope {

/// A layer that reads a tensor, as far as it bears on the choice of scales.
struct Reader {
  const Tensor* weights = nullptr;  ///< null for a layer that has none
  int64_t groups = 1;
  int weight_bits = 32;
};

struct FormatRequest {
  NumberType type;
  bool power_of_two = false;
  std::optional<int> fraction_bits;
  int channel_axis = -1;  ///< −1 asks for one scale
  int64_t positions = 1;  ///< values of one channel in one sample
  std::vector<Reader> readers;
};

/// The integer format for a tensor. Between one scale and one for each channel, it takes what puts the least noise
/// into the readers' outputs: channel scales fold into their weights, where they cost precision in turn.
Format choose_activation_format(const ChannelStatistics& statistics, const FormatRequest& request);

/// The largest magnitude that was seen.
float magnitude_of(const ChannelStatistics& statistics);

}  // namespace layerscope
