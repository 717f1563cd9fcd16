#include "engine/graph/preprocessing.h"

#include <cmath>

namespace layerscope {

std::optional<ImageInput> as_image(const Shape& shape) {
  constexpr int kSmallestSide = 4;
  const std::vector<int> size(shape.begin(), shape.end());
  const auto is_channels = [](int count) { return count == 1 || count == 3; };

  ImageInput image;
  if (size.size() == 4 && is_channels(size[1])) {
    image = {size[0], size[1], size[2], size[3], false};
  } else if (size.size() == 4 && is_channels(size[3])) {
    image = {size[0], size[3], size[1], size[2], true};
  } else if (size.size() == 3 && is_channels(size[2])) {
    image = {1, size[2], size[0], size[1], true};
  } else if (size.size() == 3) {
    image = size[0] == 3 ? ImageInput{1, 3, size[1], size[2], false} : ImageInput{size[0], 1, size[1], size[2], false};
  } else if (size.size() == 2) {
    const auto side = static_cast<int>(std::lround(std::sqrt(size[1])));
    if (side * side == size[1]) image = {size[0], 1, side, side, false};
  }
  if (image.height < kSmallestSide || image.width < kSmallestSide) return std::nullopt;
  return image;
}

}  // namespace layerscope
