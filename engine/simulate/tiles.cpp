#include "engine/simulate/tiles.h"

#include <algorithm>

#include "engine/graph/error.h"
#include "engine/simulate/mapping/core_mapping.h"
#include "engine/simulate/mapping/systolic_mapping.h"

namespace layerscope {
namespace {

Region clipped(const Region& whole, int64_t top, int64_t left, int64_t height, int64_t width) {
  return {top, left, std::min(height, whole.height - top), std::min(width, whole.width - left)};
}

int64_t count_tiles(const CoreArray& array, const SimulatedLayer& layer) {
  return require_mapping(array, layer.work, layer.partitions).tiles(layer.work);
}

int64_t count_tiles(const SystolicArray& array, const SimulatedLayer& layer) {
  return layer.work.multiplies() ? SystolicMapping(array, layer.work).folds() : 0;
}

int64_t count_tiles(const Fpga& /*fpga*/, const SimulatedLayer& layer) {
  return layer.work.planes * layer.work.positions();
}

Tile find_tile(const CoreArray& array, const SimulatedLayer& layer, int64_t index) {
  const Workload& work = layer.work;
  const CoreMapping mapping = require_mapping(array, work, layer.partitions);
  Tile tile{array.side,
            array.side,
            std::vector(array.side * array.side, Tile::kIdle),
            mapping.is_list ? "list of positions" : "output map",
            {0, 0, work.axes[1].output, work.axes[2].output}};
  const int64_t across = ceil_div(tile.whole.width, mapping.tile_width());
  const int64_t down = ceil_div(tile.whole.height, mapping.tile_height());
  tile.part = clipped(tile.whole, index / across % down * mapping.tile_height(), index % across * mapping.tile_width(),
                      mapping.tile_height(), mapping.tile_width());
  const int64_t reducing = mapping.partitions.reducing;
  for (int partition = 0; partition < mapping.partitions.count(); ++partition) {
    const int64_t set = partition / reducing;
    if (set / mapping.output_spread >= work.groups || set % mapping.output_spread >= work.outputs ||
        partition % reducing >= work.inputs) {
      continue;
    }
    for (int64_t row = 0; row < tile.part.height; ++row) {
      for (int64_t column = 0; column < tile.part.width; ++column) {
        tile.cores[mapping.place_of(partition, row * mapping.tile_columns + column, array.side)] = partition;
      }
    }
  }
  tile.text = "Tile";
  return tile;
}

Tile find_tile(const SystolicArray& array, const SimulatedLayer& layer, int64_t index) {
  constexpr std::array kMatrices{"pixels × filters", "window × filters", "window × pixels"};
  const SystolicMapping mapping(array, layer.work);
  Tile tile{array.rows,
            array.columns,
            std::vector(array.rows * array.columns, Tile::kIdle),
            kMatrices[static_cast<size_t>(array.dataflow)],
            {0, 0, mapping.down, mapping.across}};
  const int64_t down = ceil_div(mapping.down, array.rows);
  tile.part =
      clipped(tile.whole, index % down * array.rows,
              index / down % ceil_div(mapping.across, array.columns) * array.columns, array.rows, array.columns);
  for (int64_t row = 0; row < tile.part.height; ++row)
    std::fill_n(&tile.cores[row * array.columns], tile.part.width, 0);
  tile.text = "Fold";
  return tile;
}

Tile find_tile(const Fpga& /*fpga*/, const SimulatedLayer& layer, int64_t index) {
  const Workload& work = layer.work;
  const WindowAxis& down = work.axes[1];
  const WindowAxis& across = work.axes[2];
  const auto [pe, simd] = layer.folding;
  Tile tile{pe,
            simd,
            std::vector(pe * simd, Tile::kIdle),
            "padded input",
            {0, 0, down.input, across.input},
            {index / across.output % down.output * down.stride, index % across.output * across.stride, down.reach(),
             across.reach()},
            "Window"};
  for (int row = 0; row < std::min(pe, work.groups * work.outputs); ++row) {
    std::fill_n(&tile.cores[row * simd], std::min(simd, work.window()), row);
  }
  return tile;
}

}  // namespace

int64_t tile_count(const Target& target, const SimulatedLayer& layer) {
  if (layer.work.kind == Workload::Kind::Free) return 0;
  return std::visit([&](const auto& design) { return count_tiles(design, layer); }, target.design);
}

Tile tile_at(const Target& target, const SimulatedLayer& layer, int64_t index) {
  Tile tile = std::visit([&](const auto& design) { return find_tile(design, layer, index); }, target.design);
  const int64_t working = std::ssize(tile.cores) - std::ranges::count(tile.cores, Tile::kIdle);
  tile.text += concatenate(' ', index + 1, " of ", tile_count(target, layer), ": ", working, " of ", tile.cores.size(),
                           " cores work");
  return tile;
}

}  // namespace layerscope
