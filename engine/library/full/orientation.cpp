#include "engine/library/full/orientation.h"

#include <algorithm>

namespace layerscope {
namespace {

uint32_t orientation_in(std::string_view exif) {
  constexpr uint32_t kOrientationTag = 0x112;
  constexpr size_t kEntryBytes = 12;
  const auto number = [&](size_t start, size_t size) {
    uint32_t value = 0;
    for (size_t index = 0; index < size && start + size <= exif.size(); ++index) {
      value = value << 8 | static_cast<uint8_t>(exif[start + (exif[0] == 'I' ? size - 1 - index : index)]);
    }
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t entry = 0; entry < number(directory, 2); ++entry) {
    const size_t start = directory + 2 + entry * kEntryBytes;
    if (number(start, 2) == kOrientationTag) return number(start + 8, 2);
  }
  return 1;
}

}  // namespace

Frame upright(Frame stored, std::string_view exif) {
  const uint32_t orientation = orientation_in(exif);
  if (orientation < 2 || orientation > 8) return stored;
  const bool swaps_axes = orientation > 4;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Frame turned = swaps_axes ? Frame::blank(stored.height, stored.width) : Frame::blank(stored.width, stored.height);
  for (int y = 0; y < stored.height; ++y) {
    for (int x = 0; x < stored.width; ++x) {
      std::copy_n(stored.pixel(from_right ? stored.width - 1 - x : x, from_bottom ? stored.height - 1 - y : y),
                  Frame::kChannels, swaps_axes ? turned.pixel(y, x) : turned.pixel(x, y));
    }
  }
  return turned;
}

}  // namespace layerscope
