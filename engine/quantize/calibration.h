#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/graph/graph.h"

namespace layerscope {

/// What one tensor held in fp32, for each index along its channel axis. The arrays are equally long.
struct ChannelStatistics {
  std::vector<float> minimum;
  std::vector<float> maximum;
  std::vector<float> mean;
  std::vector<float> variance;

  bool operator==(const ChannelStatistics&) const = default;
};

/// Activation ranges. They hold for one model and one preprocessing, at any batch size.
struct Calibration {
  std::string source;  ///< for display: "100 images in calibration", "the last 3 s of the stream"
  int64_t samples = 0;
  std::map<std::string, ChannelStatistics> tensors;  ///< by tensor_keys()

  bool operator==(const Calibration&) const = default;
};

/// For each value, a name that is the same whenever the model is loaded; empty for constants and unused values.
std::vector<std::string> tensor_keys(const Graph& graph);

/// For each value, the axis that its statistics and per-channel scales run along; −1 where it has none.
std::vector<int> channel_axes(const Graph& graph);

}  // namespace layerscope
