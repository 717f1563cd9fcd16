#include "tiles.h"

#include <layerscope/tensor_layout.h>

#include <algorithm>
#include <limits>

#include "queue.h"

namespace layerscope::opencl {
namespace {

constexpr int kTileGroup = 256;
/// For few rows, such as a dense layer's; for small maps; and for large ones, where it stages the least.
constexpr std::array<Tile, kTileCount> kTiles{
    {{1, kPanelColumns, 4, kSmallestGroup}, {32, 32, 8, kSmallestGroup}, {64, 64, 16, kTileGroup}}};

ProgramRequest request_for(const Tile& tile, Arithmetic arithmetic) {
  // Sums of 64 bits would fill the local memory, of which a device may keep some for itself.
  const bool halves = arithmetic == Arithmetic::Wide && tile.smallest_group < kTileGroup;
  return {{"epilogue", "product"},
          std::string(option_for(arithmetic)) + " -DROWS=" + std::to_string(tile.rows) +
              " -DCOLUMNS=" + std::to_string(tile.columns) + " -DSLICE_DEPTH=" + std::to_string(tile.slice_depth),
          halves ? kTileGroup / 2 : kTileGroup,
          tile.smallest_group};
}

bool can_run(const Tile& tile, Arithmetic arithmetic, Device& device) {
  const bool is_too_large = arithmetic == Arithmetic::Wide && tile.smallest_group == kTileGroup;
  return fits(tile, device) && !is_too_large && device.program(request_for(tile, arithmetic)).group > 0;
}

/// Those that could be the fastest.
std::vector<int> promising_tiles(const Product& layer, const Device& device) {
  constexpr int kFewRows = 4;
  constexpr int kManyRows = 32;
  constexpr int64_t kFewMacs = 1 << 20;
  const int64_t macs = int64_t{layer.pixels} * layer.words * layer.groups * layer.group_outputs;
  if (layer.pixels <= kFewRows) return {0};
  if (macs < kFewMacs) return {1};
  if (layer.pixels <= kManyRows) return {1, 0};
  return layer.group_outputs > kTiles[1].columns && fits(kTiles[2], device) ? std::vector{1, 2} : std::vector{1};
}

std::string shape_key(const Product& layer, Arithmetic arithmetic) {
  std::string key = std::string("tile ") + option_for(arithmetic);
  for (const int size : {layer.pixels, layer.words, layer.groups, layer.group_inputs, layer.group_outputs,
                         layer.is_flat, layer.window.step[2], layer.input.element}) {
    key += ' ' + std::to_string(size);
  }
  return key;
}

double least_milliseconds(const KernelBuilder& builder, const DeviceKernel& kernel) {
  const ls_problem& problem = builder.problem();
  std::vector<int64_t> offsets;
  int64_t end = 0;
  for (const ls_tensor& tensor : std::span(problem.tensors, problem.tensor_count)) {
    offsets.push_back(std::exchange(end, end + divide_up(kit::byte_size(tensor), LS_ALIGNMENT) * LS_ALIGNMENT));
  }
  Queue queue(builder.device(), end + kernel.scratch_bytes + LS_SLACK);
  std::array<double, 3> times{};
  for (size_t run = 0; run < times.size(); ++run) queue.add_kernel(kernel, offsets.data(), end);
  queue.run(0, times);
  // The first run waits for the driver, and finds the caches cold.
  return *std::min_element(times.begin() + 1, times.end());
}

}  // namespace

Tile tile_number(int index) { return kTiles.at(index); }

bool fits(const Tile& tile, const Device& device) { return tile.smallest_group <= device.largest_group(); }

const char* option_for(Arithmetic arithmetic) {
  constexpr std::array kOptions{"-DFLOATS", "-DBYTES", "-DBITS", "-DWIDE"};
  return kOptions[static_cast<size_t>(arithmetic)];
}

DeviceKernel finish_tiled(KernelBuilder& builder, const std::string& name, Arithmetic arithmetic,
                          const Product& parameters) {
  Device& device = builder.device();
  const int variant = builder.problem().variant;
  std::vector<int> candidates = variant > 0 ? std::vector{variant - 1} : promising_tiles(parameters, device);
  const std::string key = shape_key(parameters, arithmetic);
  if (const std::optional<std::string> known = candidates.size() > 1 ? device.cache().find(key) : std::nullopt) {
    std::erase_if(candidates, [&](int index) { return kTiles[index].name() != *known; });
  }
  std::erase_if(candidates, [&](int index) { return !can_run(kTiles[index], arithmetic, device); });
  if (candidates.empty()) candidates = {1};

  const auto launch_of = [&](const Tile& tile) {
    Launch launch = builder.launch(request_for(tile, arithmetic), parameters);
    launch.groups = {divide_up(parameters.pixels, tile.rows), divide_up(parameters.group_outputs, tile.columns),
                     parameters.groups};
    return launch;
  };
  Tile best = kTiles[candidates[0]];
  DeviceKernel kernel = builder.finish(name, launch_of(best));
  if (candidates.size() > 1) {
    double least = std::numeric_limits<double>::infinity();
    for (const int index : candidates) {
      kernel.launches[0] = launch_of(kTiles[index]);
      const double milliseconds = least_milliseconds(builder, kernel);
      if (milliseconds < least) best = kTiles[index];
      least = std::min(least, milliseconds);
    }
    kernel.launches[0] = launch_of(best);
    device.cache().keep(key, best.name());
  }
  kernel.name += ' ' + best.name();
  return kernel;
}

}  // namespace layerscope::opencl
