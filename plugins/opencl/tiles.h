#pragma once

#include <vector>

#include "product_weights.h"

namespace layerscope::opencl {

/// The results that one work-group of kernels/product.cl computes.
struct Tile {
  int rows;  ///< pixels
  int columns;
  int slice_depth;
  int smallest_group;

  std::string name() const { return std::to_string(rows) + "×" + std::to_string(columns); }
};

inline constexpr int kTileCount = 3;
Tile tile_number(int index);

/// Whether the device's limits allow it, as far as that is known without compiling.
bool fits(const Tile& tile, const Device& device);

/// The compiler option that selects it.
const char* option_for(Arithmetic arithmetic);

/// Finishes a layer whose tables are complete, with the tile of the problem's variant. For variant 0 that is the one
/// that this device has measured fastest on a layer of this shape; it measures now if it has not yet.
DeviceKernel finish_tiled(KernelBuilder& builder, const std::string& name, Arithmetic arithmetic,
                          const Product& parameters);

}  // namespace layerscope::opencl
