#pragma once

#include <array>

#include "product/epilogue.h"
#include "product/panels.h"

/// Tiles that run a linear epilogue on their sums in registers. Where sums are short, the way through memory would cost
/// as much as a third of the product.
namespace layerscope::cpu {

using FinishingTile = void (*)(const TileJob& job, const Epilogue& epilogue, const Panel& panel,
                               const BlockTarget& target);

/// By a panel's vectors.
using FinishingTiles = std::array<FinishingTile, kPanelVectors + 1>;

/// All null unless the layer has short sums, and bytes or bf16 on both sides.
FinishingTiles finishing_tiles(const Convolution& convolution, Arithmetic arithmetic);

}  // namespace layerscope::cpu
