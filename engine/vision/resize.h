#pragma once

#include "engine/graph/preprocessing.h"
#include "engine/vision/frame.h"

namespace layerscope {

/// Along one axis: the source from `start` to `start + length` becomes `resized` pixels, of which the `kept` that
/// follow the first `skipped` are computed.
struct AxisResize {
  double start = 0;
  double length = 0;
  int64_t resized = 0;
  int64_t skipped = 0;
  int kept = 0;

  static AxisResize whole(double start, double length, int size) { return {start, length, size, 0, size}; }
};

/// Resizes with antialiasing and crops, to the same bytes as Pillow's `Image.resize` and `Image.crop`.
Frame resize(const Frame& frame, const AxisResize& horizontal, const AxisResize& vertical,
             Preprocessing::Filter filter);

}  // namespace layerscope
