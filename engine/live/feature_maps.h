#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/graph/tensor.h"
#include "engine/vision/frame.h"

namespace layerscope {

enum class MapKind { None, LayerOutput, ClassActivation };

/// A layer's output for one frame, as `count` pictures of real numbers. A vector gives maps of 1×1.
struct FeatureMaps {
  int layer = -1;  ///< of the model
  int count = 0;
  int height = 0;
  int width = 0;
  std::vector<float> values;           ///< map after map, row after row
  std::shared_ptr<const Frame> input;  ///< what the network saw, if it takes pictures
  int class_index = -1;                ///< the class of a class activation map

  std::span<const float> map(int index) const {
    const size_t size = static_cast<size_t>(height) * width;
    return std::span(values).subspan(index * size, size);
  }
};

/// Splits a tensor along `channel_axis` (−1 if unknown). A batch, or the slices of a volume, stack downwards.
FeatureMaps feature_maps_of(int layer, Tensor tensor, int channel_axis);

}  // namespace layerscope
