#include "engine/live/feature_maps.h"

#include <algorithm>

namespace layerscope {
namespace {

/// Images have their channels after the batch. Other tensors are maps along their first axis: a sequence [1, T, D]
/// is one map.
int map_axis(const Shape& shape, int channel_axis) {
  const auto longer_axes = std::ranges::count_if(shape, [](int64_t size) { return size > 1; });
  if (longer_axes <= 1) return static_cast<int>(std::ranges::max_element(shape) - shape.begin());
  if (shape.size() < 4) return 0;
  return channel_axis >= 0 ? channel_axis : 1;
}

}  // namespace

FeatureMaps feature_maps_of(int layer, Tensor tensor, int channel_axis) {
  Shape& shape = tensor.shape;
  if (shape.size() < 4) {
    std::erase(shape, 1);
    shape.insert(shape.begin(), 3 - shape.size(), 1);
  }
  const int axis = map_axis(shape, channel_axis);
  const int64_t count = shape[axis];
  const int64_t outer = element_count(std::span(shape).first(axis));
  const int64_t inner = element_count(std::span(shape).subspan(axis + 1));
  shape.erase(shape.begin() + axis);
  const auto last_longer = std::find_if(shape.rbegin(), shape.rend(), [](int64_t size) { return size > 1; });
  const int64_t width = last_longer == shape.rend() ? 1 : *last_longer;

  FeatureMaps maps{layer, static_cast<int>(count), static_cast<int>(outer * inner / width), static_cast<int>(width)};
  if (outer == 1) {
    maps.values = std::move(tensor.values);
    return maps;
  }
  maps.values.resize(tensor.values.size());
  for (int64_t part = 0; part < outer; ++part) {
    for (int64_t map = 0; map < count; ++map) {
      std::copy_n(&tensor.values[(part * count + map) * inner], inner, &maps.values[(map * outer + part) * inner]);
    }
  }
  return maps;
}

}  // namespace layerscope
