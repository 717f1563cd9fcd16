#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/graph/graph.h"

namespace layerscope {

/// The values of a whole tensor, in bins that are a sixteenth of an octave wide. Empty bins are left out.
struct Histogram {
  std::vector<float> centres;  ///< ascending
  std::vector<float> shares;   ///< they add up to 1

  bool operator==(const Histogram&) const = default;
};

/// What one tensor held in fp32, for each index along its channel axis. The arrays are equally long.
struct ChannelStatistics {
  std::vector<float> minimum;
  std::vector<float> maximum;
  std::vector<float> mean;
  std::vector<float> variance;
  /// The extremes without the sample that set them. The gap tells how far unseen samples will go beyond those seen.
  std::vector<float> second_minimum;
  std::vector<float> second_maximum;
  Histogram histogram;
  float observations = 1;  ///< values of one channel that were seen, counting a batch as one sample

  bool operator==(const ChannelStatistics&) const = default;
};

/// What one run of a model is fed: row-major values for each input.
using Sample = std::vector<std::vector<float>>;
using Samples = std::vector<std::shared_ptr<const Sample>>;

/// Activation ranges. They hold for one model and one preprocessing, at any batch size.
struct Calibration {
  std::string source;  ///< for display: "100 images in calibration", "the last 3 s of the stream"
  int64_t samples = 0;
  std::map<std::string, ChannelStatistics> tensors;  ///< by tensor_keys()
  bool stand_in = false;                             ///< the samples are not the user's, so ranges get more room
  Samples kept;                                      ///< a bounded choice of the samples, to fit weights on; not saved

  bool operator==(const Calibration&) const = default;
};

/// For each value, a name that is the same whenever the model is loaded; empty for constants and unused values.
std::vector<std::string> tensor_keys(const Graph& graph);

/// For each value, the axis that its statistics and per-channel scales run along; −1 where it has none.
std::vector<int> channel_axes(const Graph& graph);

}  // namespace layerscope
