#pragma once

#include <array>

#include "engine/simulate/simulation.h"

namespace layerscope {

/// Adds `stride` to a stream offset when enabled, and starts again after `wrap` counts. Its wrap enables the next one.
struct Counter {
  int64_t stride = 1;
  int64_t wrap = 1;
};

/// A layer as a pipeline stage that takes one padded pixel a cycle, with all of its channels. It holds no cycle counts.
struct StageMapping {
  explicit StageMapping(const Workload& work);

  std::array<Counter, 4> positions;  ///< of the window's first pixel: across, down, in depth and over planes
  std::array<Counter, 3> taps;       ///< of the window's other pixels, from there
  int64_t stream_pixels;             ///< of a frame
  int64_t span = 1;                  ///< from a window's first pixel to its last
  /// The span, and room for the stream to run on evenly while the window jumps to its next row or frame.
  int64_t buffer_pixels = 0;
};

/// Up to 8 bits a table has an entry for each code; wider numbers interpolate in 1,024 entries.
int64_t table_entries(const Workload& work);

OffChipTraffic traffic_of(const Fpga& fpga, const Workload& work);

}  // namespace layerscope
