#include "tests/support/random_targets/random_targets.h"

#include <bit>

#include "engine/simulate/mapping/core_mapping.h"

namespace layerscope::testing {

std::vector<Target> RandomTargets::for_layers(std::span<const LayerWork> layers) {
  return {{.design = core_array(layers)}, {.design = systolic_array()}, {.design = fpga(layers)}};
}

MacRates RandomTargets::rates() {
  return {pick({1, 16, 64}), pick({1, 7, 32}), pick({2, 16}), pick({1, 3, 8}), pick({1, 4}), 1, pick({1, 2}), 1};
}

CoreArray RandomTargets::core_array(std::span<const LayerWork> layers) {
  CoreArray array{.side = pick({1, 2, 3, 4, 4, 6, 8}),
                  .border = between(0, 2),
                  .local_bytes = pick({16, 40, 100, 4096}),
                  .link_bits = pick({5, 16, 32, 64}),
                  .broadcast_bits = pick({7, 64, 256}),
                  .weight_buffer_bytes = pick({8, 100, 700, 65536}),
                  .on_chip_bytes_per_cycle = pick({1, 5, 32, 256}),
                  .random_stores_per_cycle = pick({1, 3, 64}),
                  .ddr_bytes_per_cycle = pick({1, 3, 16, 64}),
                  .mac_rates = rates(),
                  .partitioning = between(0, 5) > 0};
  const auto power_of_two = [this](int64_t most) {
    return int64_t{1} << between(0, static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(most))) - 1);
  };
  for (const LayerWork& layer : layers) {
    Partitions partitions;
    if (between(0, 1) == 0) {
      partitions = {power_of_two(array.side), power_of_two(array.side)};
      partitions.reducing = power_of_two(partitions.count());
      array.pins[layer.name] = partitions;
    }
    while (!map_to_cores(array, layer.work, partitions)) array.weight_buffer_bytes *= 2;
  }
  array.on_chip_bytes = 2 * array.weight_buffer_bytes + pick({0, 300, 3000, 1 << 20});
  return array;
}

SystolicArray RandomTargets::systolic_array() {
  const auto buffer = [this] { return pick({1, 100, 2000, 1 << 20}); };
  return {between(1, 9),       between(1, 9), static_cast<Dataflow>(between(0, 2)), buffer(), buffer(), buffer(),
          pick({0, 1, 3, 16}), rates()};
}

Fpga RandomTargets::fpga(std::span<const LayerWork> layers) {
  Fpga fpga{.luts = pick({5000, 20'000, 500'000}),
            .frames_per_second = pick({0, 0, 10'000, 1'000'000}),
            .ddr_bytes_per_cycle = pick({1, 8, 64}),
            .reloads = between(0, 1) == 0};
  for (const LayerWork& layer : layers) {
    if (between(0, 1) == 0) fpga.pins[layer.name] = {pick({1, 2, 5, 16, 64}), pick({1, 3, 8, 50, 200})};
  }
  return fpga;
}

}  // namespace layerscope::testing
