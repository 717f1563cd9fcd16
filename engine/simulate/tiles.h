#pragma once

#include <string>
#include <vector>

#include "engine/simulate/simulation.h"

namespace layerscope {

/// A rectangle of a map or matrix.
struct Region {
  int64_t top = 0;
  int64_t left = 0;
  int64_t height = 1;
  int64_t width = 1;
};

/// One moment of a layer: a tile on a core array, a fold on a systolic one, or a window in an FPGA stage.
struct Tile {
  static constexpr int kIdle = -1;

  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<int> cores;  ///< row-major: the partition that each core works for, or kIdle
  std::string whole_name;  ///< what is being cut up: "output map"
  Region whole;
  Region part;
  std::string text;
};

/// 0 for a layer that does not use the array.
int64_t tile_count(const Target& target, const SimulatedLayer& layer);

Tile tile_at(const Target& target, const SimulatedLayer& layer, int64_t index);

}  // namespace layerscope
