#pragma once

#include <array>
#include <optional>

#include "engine/graph/tensor.h"

namespace layerscope {

/// How a picture becomes the input tensor: fit, resize, order channels, then (pixel / pixel_divisor − mean) /
/// deviation.
struct Preprocessing {
  enum class Fit {
    CenterCrop,  ///< resizes the shorter side to ⌊size / crop_fraction⌋, then cuts out the middle
    Squash,      ///< the same, ignoring the aspect ratio
  };
  enum class Filter { Nearest, Bilinear, Bicubic };
  enum class ChannelOrder { Rgb, Bgr };

  Fit fit = Fit::CenterCrop;
  double crop_fraction = 1;
  Filter filter = Filter::Bilinear;
  ChannelOrder channel_order = ChannelOrder::Rgb;
  bool invert = false;  ///< 255 − pixel, for networks trained on light ink
  float pixel_divisor = 255;
  std::array<float, 3> mean{0, 0, 0};  ///< in `channel_order`; a grey input uses the first
  std::array<float, 3> deviation{1, 1, 1};

  bool operator==(const Preprocessing&) const = default;
};

/// For each Preprocessing::Filter.
inline constexpr std::array kFilterNames{"nearest", "bilinear", "bicubic"};

/// An input tensor seen as a batch of grey or colour pictures.
struct ImageInput {
  int batch = 1;
  int channels = 3;
  int height = 0;
  int width = 0;
  bool channels_last = false;
};

/// Reads NCHW, NHWC, CHW, HWC, [N, H, W] and a flattened square grey picture; nothing for other shapes.
std::optional<ImageInput> as_image(const Shape& shape);

}  // namespace layerscope
