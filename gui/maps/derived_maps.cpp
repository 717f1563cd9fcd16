#include "gui/maps/derived_maps.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace layerscope::gui {

std::optional<FeatureMaps> weight_maps(const Graph& graph, int layer) {
  const std::vector<const op::Weights*> weights = weights_of(graph.layers[layer].operation);
  if (weights.empty()) return std::nullopt;
  const Tensor& tensor = *weights.front()->tensor;
  const auto outputs = static_cast<int>(tensor.shape[0]);
  const auto inputs = static_cast<int>(tensor.shape[1]);
  const auto taps = static_cast<int>(tensor.values.size() / outputs / inputs);
  if (taps == 1) return FeatureMaps{layer, 1, outputs, inputs, tensor.values};

  const auto kernel_width = static_cast<int>(tensor.shape.back());
  const int kernel_height = taps / kernel_width;
  const int columns = inputs <= 3 ? inputs : static_cast<int>(std::ceil(std::sqrt(inputs)));
  FeatureMaps maps{layer, outputs, (inputs + columns - 1) / columns * kernel_height, columns * kernel_width};
  maps.values.resize(static_cast<size_t>(outputs) * maps.height * maps.width, std::numeric_limits<float>::quiet_NaN());
  auto weight = tensor.values.begin();
  for (int64_t output = 0; output < outputs; ++output) {
    for (int input = 0; input < inputs; ++input) {
      for (int row = 0; row < kernel_height; ++row, weight += kernel_width) {
        const int64_t line = output * maps.height + input / columns * kernel_height + row;
        std::copy_n(weight, kernel_width, maps.values.begin() + line * maps.width + input % columns * kernel_width);
      }
    }
  }
  return maps;
}

FeatureMaps single_map(const FeatureMaps& maps, int channel) {
  FeatureMaps single{maps.layer, 1, maps.height, maps.width, {}, maps.input, maps.class_index};
  single.values.resize(maps.map(0).size());
  const int first = std::max(channel, 0);
  const int count = channel < 0 ? maps.count : 1;
  for (int index = first; index < first + count; ++index) {
    const std::span<const float> map = maps.map(index);
    for (size_t place = 0; place < map.size(); ++place) single.values[place] += map[place] / static_cast<float>(count);
  }
  return single;
}

}  // namespace layerscope::gui
