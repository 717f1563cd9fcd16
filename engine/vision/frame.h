#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace layerscope {

using FrameClock = std::chrono::steady_clock;

/// A picture of 8-bit red, green and blue, row after row without padding.
struct Frame {
  static constexpr int kChannels = 3;

  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgb;
  FrameClock::time_point captured;

  /// Black, and captured now.
  static Frame blank(int width, int height) {
    return {width, height, std::vector<uint8_t>(size_t{kChannels} * width * height), FrameClock::now()};
  }

  size_t stride() const { return size_t{kChannels} * width; }
  uint8_t* pixel(int x, int y) { return rgb.data() + y * stride() + size_t{kChannels} * x; }
  const uint8_t* pixel(int x, int y) const { return rgb.data() + y * stride() + size_t{kChannels} * x; }
};

}  // namespace layerscope
