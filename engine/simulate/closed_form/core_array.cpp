#include "engine/simulate/closed_form/core_array.h"

#include <bit>

#include "engine/simulate/closed_form/steps.h"
#include "engine/simulate/mapping/core_mapping.h"

namespace layerscope {
namespace {

/// Of the partitionings that look fastest, this many are worked out exactly.
constexpr size_t kShortList = 6;

/// One layer under one mapping.
class CoreCosts {
 public:
  CoreCosts(const CoreArray& array, const Workload& work, const CoreMapping& mapping)
      : array_(array),
        work_(work),
        map_(mapping),
        reducing_(mapping.partitions.reducing),
        bus_bits_(8 * array.on_chip_bytes_per_cycle),
        links_down_((work.axes[1].kernel - mapping.down.phases) * mapping.down.distance),
        links_across_((work.axes[2].kernel - mapping.across.phases) * mapping.across.distance) {}

  Counts total() const {
    const auto tiles_in_row = [&](int64_t height, bool first_row) {
      const auto tile = [&](int64_t width, bool first) { return run_tile(height, width, first); };
      return with_first_apart(work_.axes[2].output, map_.tile_width(), first_row, tile);
    };
    const auto planes = [&](int64_t /*one*/, bool first) {
      return with_first_apart(work_.axes[1].output, map_.tile_height(), first, tiles_in_row);
    };
    return with_first_apart(work_.planes * work_.axes[0].output, 1, true, planes).total();
  }

  /// As if every tile were full and took all channels in one step, and that step's transfer overlapped its own work.
  int64_t rough_cycles() const {
    const int64_t height = std::min(map_.tile_height(), work_.axes[1].output);
    const int64_t width = std::min(map_.tile_width(), work_.axes[2].output);
    const int64_t passes = ceil_div(work_.outputs, map_.outputs_per_pass);
    const Pass pass{height, width, work_.groups, ceil_div(work_.outputs, passes)};
    const Counts step = run_step(pass, {work_.inputs, true, true});
    const auto tile_cycles = [&](bool first) {
      const int64_t ddr_bits = passes * step.ddr_bits + (map_.fetches_weights(work_, first) ? work_.weight_bits() : 0);
      // Some of the shorter one always shows, and it decides between mappings that the longer one bounds alike.
      constexpr int64_t kShown = 16;
      const auto [shorter, longer] = std::minmax({passes * step.cycles, ddr_bits / (8 * array_.ddr_bytes_per_cycle)});
      return longer + shorter / kShown;
    };
    return tile_cycles(true) + (map_.tiles(work_) - 1) * tile_cycles(false);
  }

  /// In each tile in which it holds a position, for a core of this partition.
  int64_t busy_in_tile(int64_t partition) const {
    const int64_t share = partition % reducing_;
    const int64_t set = partition / reducing_;
    const int64_t sums = dealt_to(set / map_.output_spread, map_.group_spread, work_.groups) *
                         dealt_to(set % map_.output_spread, map_.output_spread, work_.outputs);
    const auto instructions = [&](int64_t channels) {
      return ceil_div(dealt_to(share, reducing_, channels) * work_.taps(), map_.rate);
    };
    const int64_t step = map_.inputs_per_step;
    const int64_t gathering = work_.inputs / step * instructions(step) + instructions(work_.inputs % step);
    const int64_t additions = std::countr_zero(static_cast<uint64_t>(share | reducing_));
    return sums * (gathering * cycles_per_instruction() + additions + (share == 0 ? work_.steps_per_result : 0));
  }

 private:
  struct Pass {
    int64_t height;  ///< of the tile's positions
    int64_t width;
    int64_t groups;
    int64_t outputs;
    bool fetches_weights = false;
  };

  /// Only the very first tile differs from others of its size, because it fetches the weights.
  template <typename StepsOf>
  static Steps with_first_apart(int64_t count, int64_t size, bool first, const StepsOf& steps_of) {
    const int64_t apart = first ? std::min(count, size) : 0;
    Steps steps = first ? steps_of(apart, true) : Steps();
    return steps.then(in_like_blocks(count - apart, size, [&](int64_t part) { return steps_of(part, false); }));
  }

  int64_t cycles_per_instruction() const { return work_.multiplies() ? 1 : work_.steps_per_input; }

  Steps run_tile(int64_t height, int64_t width, bool first) const {
    return in_like_blocks(work_.groups, map_.groups_per_pass, [&](int64_t groups) {
      return in_like_blocks(work_.outputs, map_.outputs_per_pass, [&](int64_t outputs) {
        const Pass pass{height, width, groups, outputs, map_.fetches_weights(work_, first)};
        return in_blocks(work_.inputs, map_.inputs_per_step, [&](const Block& channels) {
          return Steps(run_step(pass, channels), array_.ddr_bytes_per_cycle);
        });
      });
    });
  }

  /// The values of one channel that the cores and the ring are loaded with.
  int64_t patch_values(const Pass& pass) const {
    const int64_t rows = map_.is_list ? ceil_div(pass.width, map_.tile_columns) : 1;
    return work_.axes[0].kernel * (map_.down.phases * pass.height + links_down_) *
           (map_.across.phases * pass.width + rows * links_across_);
  }

  Counts run_step(const Pass& pass, const Block& channels) const {
    Counts counts;
    const int64_t groups = ceil_div(pass.groups, map_.group_spread);
    const int64_t sums = groups * ceil_div(pass.outputs, map_.output_spread);
    const int64_t own_channels = ceil_div(channels.size, reducing_);
    const int64_t bits = work_.activations.bits;

    counts.input_reads = patch_values(pass) * pass.groups * channels.size;
    counts.spend(Activity::OnChip, ceil_div(counts.input_reads * bits, bus_bits_));
    if (work_.input_off_chip || map_.maps_spill) counts.ddr_bits += counts.input_reads * bits;

    const int64_t hops = ceil_div(groups * own_channels, map_.bundle) * work_.axes[0].kernel *
                         (links_down_ * map_.across.phases + work_.axes[1].kernel * links_across_);
    counts.spend(Activity::Neighbour, hops * ceil_div(bits, array_.link_bits));
    if (map_.partitions.count() > 1) counts.spend(Activity::Predication, hops);

    const int64_t instructions = sums * ceil_div(own_channels * work_.taps(), map_.rate);
    counts.spend(work_.multiplies() ? Activity::Mac : Activity::OtherCompute, instructions * cycles_per_instruction());
    if (work_.multiplies()) broadcast_weights(pass, channels.size, instructions, counts);
    if (channels.last) finish(pass, sums, counts);
    return counts;
  }

  void broadcast_weights(const Pass& pass, int64_t channels, int64_t instructions, Counts& counts) const {
    const int64_t bits = instructions * map_.rate * work_.weights.bits;
    const int64_t listeners = std::min(map_.group_spread, pass.groups) * std::min(map_.output_spread, pass.outputs) *
                              std::min(reducing_, channels);
    const int64_t cycles = std::max(ceil_div(bits, array_.broadcast_bits), ceil_div(bits * listeners, bus_bits_));
    counts.spend(Activity::OnChip, std::max<int64_t>(0, cycles - instructions));
    counts.filter_reads = pass.groups * pass.outputs * channels * work_.taps();
    if (pass.fetches_weights) counts.ddr_bits += counts.filter_reads * work_.weights.bits;
  }

  void finish(const Pass& pass, int64_t sums, Counts& counts) const {
    for (int64_t step = 1; step < reducing_; step *= 2) {
      counts.spend(Activity::Neighbour, sums * map_.links_to(step) * ceil_div(work_.sum_bits(), array_.link_bits));
      counts.spend(Activity::OtherCompute, sums);
    }
    counts.spend(Activity::OtherCompute, sums * work_.steps_per_result);
    if (pass.height * pass.width < map_.tile_rows * map_.tile_columns) counts.spend(Activity::Predication, sums);

    const int64_t results = pass.height * pass.width * pass.groups * pass.outputs;
    const int64_t residual_bits = work_.residual ? results * work_.activations.bits : 0;
    const int64_t storing = ceil_div(results * work_.result_bits, bus_bits_);
    const int64_t addressing = work_.scatters ? ceil_div(results, array_.random_stores_per_cycle) : 0;
    counts.spend(Activity::OnChip, ceil_div(residual_bits, bus_bits_) + std::max(storing, addressing));
    counts.output_writes = results;
    if (map_.maps_spill) counts.ddr_bits += residual_bits;
    if (work_.output_off_chip || map_.maps_spill) counts.ddr_bits += results * work_.result_bits;
  }

  const CoreArray& array_;
  const Workload& work_;
  const CoreMapping& map_;
  int64_t reducing_;
  int64_t bus_bits_;
  int64_t links_down_;  ///< that a channel crosses for one column of taps
  int64_t links_across_;
};

/// Every partitioning in which no partition is left without work, fastest-looking first.
std::vector<std::pair<int64_t, CoreMapping>> short_list(const CoreArray& array, const Workload& work) {
  const auto rounded = [](int64_t count) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(count))); };
  const int64_t widest_spread = rounded(work.groups) * rounded(work.outputs);
  const bool can_reduce = work.multiplies() || work.steps_per_input > 0;
  std::vector<std::pair<int64_t, CoreMapping>> options;
  for (int64_t rows = 1; rows <= array.side; rows *= 2) {
    for (int64_t columns = 1; columns <= array.side; columns *= 2) {
      const int64_t most = can_reduce ? std::min(rows * columns, rounded(work.inputs)) : 1;
      for (int64_t reducing = ceil_div(rows * columns, widest_spread); reducing <= most; reducing *= 2) {
        const std::optional<CoreMapping> mapping = map_to_cores(array, work, {rows, columns, reducing});
        if (!mapping) continue;
        const int64_t cycles = CoreCosts(array, work, *mapping).rough_cycles();
        const auto place = std::ranges::upper_bound(options, cycles, {}, &std::pair<int64_t, CoreMapping>::first);
        options.insert(place, {cycles, *mapping});
        options.resize(std::min(options.size(), kShortList));
      }
    }
  }
  return options;
}

}  // namespace

void run_on(const CoreArray& array, SimulatedLayer& layer) {
  const Workload& work = layer.work;
  CoreMapping mapping = require_mapping(array, work, {});
  Counts counts = CoreCosts(array, work, mapping).total();
  layer.unpartitioned_cycles = counts.cycles;
  if (layer.is_pinned()) {
    mapping = require_mapping(array, work, layer.partitions);
    counts = CoreCosts(array, work, mapping).total();
  } else if (array.partitioning) {
    for (const auto& option : short_list(array, work)) {
      const Counts exact = CoreCosts(array, work, option.second).total();
      if (exact.cycles < counts.cycles) std::tie(mapping, counts) = std::tie(option.second, exact);
    }
  }

  static_cast<Counts&>(layer) = counts;
  layer.partitions = mapping.partitions;
  layer.compute_cycles = counts.cycles_of(Activity::Mac) + counts.cycles_of(Activity::OtherCompute);
  layer.peak_macs = array.side * array.side * mapping.rate;
  const CoreCosts costs(array, work, mapping);
  double busy = 0;
  for (int64_t partition = 0; partition < mapping.partitions.count(); ++partition) {
    busy += static_cast<double>(costs.busy_in_tile(partition));
  }
  layer.utilization = busy * static_cast<double>(work.planes * work.positions()) /
                      static_cast<double>(array.side * array.side) / static_cast<double>(counts.cycles);
}

CoreMap busy_cores(const CoreArray& array, const SimulatedLayer& layer) {
  CoreMap map{array.side, array.side, std::vector<int64_t>(array.side * array.side), layer.cycles};
  const Workload& work = layer.work;
  if (work.kind == Workload::Kind::Free) return map;
  const CoreMapping mapping = require_mapping(array, work, layer.partitions);
  const CoreCosts costs(array, work, mapping);

  std::vector<int64_t> tiles;
  for (int64_t row = 0; row < mapping.tile_rows; ++row) {
    for (int64_t column = 0; column < mapping.tile_columns; ++column) {
      const int64_t along = mapping.is_list ? std::ssize(tiles) : column;
      tiles.push_back(work.planes * work.axes[0].output * dealt_to(along, mapping.tile_width(), work.axes[2].output) *
                      (mapping.is_list ? 1 : dealt_to(row, mapping.tile_rows, work.axes[1].output)));
    }
  }
  for (int64_t partition = 0; partition < mapping.partitions.count(); ++partition) {
    const int64_t busy = costs.busy_in_tile(partition);
    for (int64_t core = 0; core < std::ssize(tiles); ++core) {
      map.busy[mapping.place_of(partition, core, array.side)] = tiles[core] * busy;
    }
  }
  return map;
}

}  // namespace layerscope
