#pragma once

#include <optional>

#include "engine/simulate/target.h"
#include "engine/simulate/workload.h"

namespace layerscope {

/// How the taps along one axis reach a core. Taps 0…phases − 1 are loaded; tap t + phases is what tap t is for the core
/// that lies `distance` links further on.
struct TapWalk {
  int64_t phases = 1;
  int64_t distance = 0;
};

/// The loop nest that a compiler would choose for a layer on a core array: for each tile of positions, for each pass
/// over some groups and outputs, for each step over some input channels. It holds no cycle counts.
struct CoreMapping {
  Partitions partitions;
  int64_t tile_rows = 1;  ///< of cores, in one partition
  int64_t tile_columns = 1;
  bool is_list = false;  ///< a single row of positions fills the tile row after row
  TapWalk down;
  TapWalk across;

  /// Partition (g · output_spread + o) · reducing + r takes every group_spread-th group from g, every output_spread-th
  /// output from o, and every reducing-th input channel from r.
  int64_t group_spread = 1;
  int64_t output_spread = 1;
  int64_t groups_per_pass = 1;  ///< these three count all partitions together
  int64_t outputs_per_pass = 1;
  int64_t inputs_per_step = 1;

  int64_t rate = 1;    ///< elements of a window that one instruction takes
  int64_t bundle = 1;  ///< channels that cross a link together

  bool maps_spill = false;      ///< the feature maps do not fit on-chip memory
  bool weights_stream = false;  ///< nor do the weights, so every tile fetches them again

  /// The positions of a tile, down and across the map.
  int64_t tile_height() const { return is_list ? 1 : tile_rows; }
  int64_t tile_width() const { return is_list ? tile_rows * tile_columns : tile_columns; }
  int64_t tiles(const Workload& work) const;
  /// The row-major place in the array of a partition's `core`th core.
  int64_t place_of(int64_t partition, int64_t core, int64_t side) const;
  /// The links between a partition and the one `step` after it, for a power of two.
  int64_t links_to(int64_t step) const;
  bool fetches_weights(const Workload& work, bool first_tile) const;
};

/// Nothing if one weight for each partition overfills a weight buffer. Refuses a local memory that holds no sum.
std::optional<CoreMapping> map_to_cores(const CoreArray& array, const Workload& work, const Partitions& partitions);

/// The same, refusing what does not fit.
CoreMapping require_mapping(const CoreArray& array, const Workload& work, const Partitions& partitions);

}  // namespace layerscope
