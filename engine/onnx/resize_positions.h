#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace layerscope {

struct ResizedAxis {
  int64_t input = 1;
  int64_t output = 1;
  float scale = 1;
};

/// Where ONNX's Resize reads each output under a coordinate_transformation_mode. It is computed in fp32 and in the
/// specification's order, so that nearest neighbours fall on the same side as in other runtimes.
std::vector<float> resize_positions(const std::string& mode, const ResizedAxis& axis);

}  // namespace layerscope
