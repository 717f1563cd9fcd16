#include "engine/onnx/resize_positions.h"

#include <algorithm>
#include <numeric>

#include "engine/graph/error.h"

namespace layerscope {

std::vector<float> resize_positions(const std::string& mode, const ResizedAxis& axis) {
  const auto input = static_cast<float>(axis.input);
  const auto output = static_cast<float>(axis.output);
  const auto position = [&](float index) -> float {
    const float centred = (index + 0.5F) / axis.scale - 0.5F;
    if (mode == "half_pixel") return centred;
    if (mode == "half_pixel_symmetric") return input / 2 * (1 - output / (axis.scale * input)) + centred;
    if (mode == "pytorch_half_pixel") return output > 1 ? centred : 0;
    if (mode == "align_corners") return output > 1 ? index * (input - 1) / (output - 1) : 0;
    if (mode == "asymmetric") return index / axis.scale;
    if (mode == "tf_half_pixel_for_nn") return (index + 0.5F) / axis.scale;
    refuse("the coordinate mode ", mode, " is not supported");
  };
  std::vector<float> result(axis.output);
  std::iota(result.begin(), result.end(), 0);
  if (axis.scale != 1) std::ranges::transform(result, result.begin(), position);
  return result;
}

}  // namespace layerscope
