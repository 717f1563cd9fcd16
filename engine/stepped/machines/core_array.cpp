#include <algorithm>

#include "engine/simulate/mapping/core_mapping.h"
#include "engine/stepped/machines/clock.h"

namespace layerscope::stepped {
namespace {

/// Part of a loop that is dealt out over partitions: item `first + slot · spread + partition`.
struct Deal {
  int64_t first = 0;
  int64_t count = 0;
  int64_t spread = 1;

  int64_t slots() const { return ceil_div(count, spread); }
  int64_t partitions_used() const { return std::min(spread, count); }
  /// −1 where nothing is left.
  int64_t item(int64_t partition, int64_t slot) const {
    return slot * spread + partition < count ? first + slot * spread + partition : -1;
  }
};

template <typename Visit>
void deal_out(int64_t count, int64_t block, int64_t spread, const Visit& visit) {
  for (int64_t first = 0; first < count; first += block) visit(Deal{first, std::min(block, count - first), spread});
}

/// Partitions that differ only in their outputs hold the same inputs, which are kept once, as a "feed".
class CoreMachine {
 public:
  CoreMachine(const CoreArray& array, const Workload& work, const CoreMapping& mapping, const Operands& operands,
              const Heartbeat& heartbeat)
      : array_(array),
        work_(work),
        map_(mapping),
        operands_(operands),
        clock_(array.ddr_bytes_per_cycle, heartbeat),
        reducing_(mapping.partitions.reducing),
        cores_(mapping.tile_rows * mapping.tile_columns),
        feeds_(mapping.group_spread * reducing_),
        taps_(work.taps()),
        bundle_(std::min(mapping.bundle, work.groups * work.inputs)),
        windows_(feeds_ * bundle_ * taps_ * cores_),
        registers_(feeds_ * mapping.rate * cores_),
        run_(work, array.side, array.side) {}

  LayerRun run() && {
    for (plane_ = 0; plane_ < work_.planes; ++plane_) {
      for (slice_ = 0; slice_ < work_.axes[0].output; ++slice_) {
        for (top_ = 0; top_ < work_.axes[1].output; top_ += map_.tile_height()) {
          for (left_ = 0; left_ < work_.axes[2].output; left_ += map_.tile_width()) run_tile();
        }
      }
    }
    run_.counts = clock_.counts;
    run_.cores.cycles = clock_.counts.cycles;
    return std::move(run_);
  }

 private:
  struct HeldPosition {
    int64_t core;
    int64_t position;
  };

  /// One element of a window, waiting in the operand registers.
  struct Lane {
    int64_t channel_slot;
    int64_t tap;
  };

  void run_tile() {
    held_.clear();
    for (int64_t core = 0; core < cores_; ++core) {
      const int64_t y = top_ + (map_.is_list ? 0 : core / map_.tile_columns);
      const int64_t x = left_ + (map_.is_list ? core : core % map_.tile_columns);
      if (y >= work_.axes[1].output || x >= work_.axes[2].output) continue;
      held_.push_back({core, (slice_ * work_.axes[1].output + y) * work_.axes[2].output + x});
    }
    busy_.assign(map_.partitions.count(), 0);
    deal_out(work_.groups, map_.groups_per_pass, map_.group_spread, [&](const Deal& groups) {
      deal_out(work_.outputs, map_.outputs_per_pass, map_.output_spread, [&](const Deal& outputs) {
        groups_ = groups;
        outputs_ = outputs;
        sums_.assign(map_.partitions.count() * sum_slots() * cores_, operands_.reducer.start);
        deal_out(work_.inputs, map_.inputs_per_step, reducing_, [&](const Deal& channels) { run_step(channels); });
      });
    });
    for (int64_t partition = 0; partition < map_.partitions.count(); ++partition) {
      for (const HeldPosition& held : held_) {
        run_.cores.busy[map_.place_of(partition, held.core, array_.side)] += busy_[partition];
      }
    }
    first_tile_ = false;
  }

  void run_step(const Deal& channels) {
    channels_ = channels;
    ddr_bits_ = 0;
    load_port_ = weight_port_ = on_chip_port();
    broadcast_ = Port(array_.broadcast_bits);
    const int64_t slots = groups_.slots() * channels.slots();
    for (int64_t first = 0; first < slots; first += bundle_) {
      const int64_t count = std::min(bundle_, slots - first);
      gather_windows(first, count);
      for (int64_t member = 0; member < count; ++member) consume_window(first + member, member);
    }
    if (channels.first + channels.count == work_.inputs) {
      reduce_across_partitions();
      finish_and_store();
    }
    clock_.end_step(ddr_bits_);
  }

  Port on_chip_port() const { return Port(8 * array_.on_chip_bytes_per_cycle); }
  int64_t sum_slots() const { return groups_.slots() * outputs_.slots(); }
  double* sums_of(int64_t partition, int64_t slot) { return &sums_[(partition * sum_slots() + slot) * cores_]; }
  float* window_of(int64_t feed, int64_t member, int64_t tap) {
    return &windows_[((feed * bundle_ + member) * taps_ + tap) * cores_];
  }

  void wait_for(Port& port, int64_t bits) {
    for (; !port.holds(bits); port.deliver()) clock_.tick(Activity::OnChip);
    port.take(bits);
  }

  /// Brings every tap of a bundle of channels to the cores that need it.
  void gather_windows(int64_t first_slot, int64_t count) {
    const int64_t kernel_height = work_.axes[1].kernel;
    const int64_t kernel_width = work_.axes[2].kernel;
    for (int64_t z = 0; z < work_.axes[0].kernel; ++z) {
      for (int64_t first_y = 0; first_y < map_.down.phases; ++first_y) {
        for (int64_t first_x = 0; first_x < map_.across.phases; ++first_x) {
          load_patches(first_slot, count, {z, first_y, first_x});
          for (int64_t y = first_y; y < kernel_height; y += map_.down.phases) {
            if (y > first_y) shift(patches_, pitch_, map_.down.distance);
            moving_ = patches_;
            for (int64_t x = first_x; x < kernel_width; x += map_.across.phases) {
              if (x > first_x) shift(moving_, 1, map_.across.distance);
              keep_tap(count, (z * kernel_height + y) * kernel_width + x);
            }
          }
        }
      }
    }
  }

  /// Fills the cores with one tap, and the ring beyond them with what later taps will bring in.
  void load_patches(int64_t first_slot, int64_t count, const std::array<int64_t, 3>& tap) {
    const auto& [depth, down, across] = work_.axes;
    const int64_t ring_rows = (down.kernel - 1 - tap[1]) / map_.down.phases * map_.down.distance;
    const int64_t ring_columns = (across.kernel - 1 - tap[2]) / map_.across.phases * map_.across.distance;
    pitch_ = map_.tile_columns + ring_columns;
    patch_size_ = (map_.tile_rows + ring_rows) * pitch_;
    patches_.assign(feeds_ * count * patch_size_, 0);

    int64_t values = 0;
    for (int64_t patch = 0; patch < feeds_ * count; ++patch) {
      const int64_t feed = patch / count;
      const int64_t slot = first_slot + patch % count;
      const int64_t group = groups_.item(feed / reducing_, slot / channels_.slots());
      const int64_t channel = channels_.item(feed % reducing_, slot % channels_.slots());
      if (group < 0 || channel < 0) continue;
      const int64_t map = ((plane_ * work_.groups + group) * work_.inputs + channel) * depth.input +
                          slice_ * depth.stride + tap[0] * depth.dilation;
      for (int64_t row = 0; row < map_.tile_rows + ring_rows; ++row) {
        const int64_t y = map_.is_list ? 0 : top_ + row;
        const int64_t x = left_ + (map_.is_list ? row * map_.tile_columns : 0);
        if (y >= down.output + ring_rows || x >= across.output) break;
        const int64_t length = std::min(map_.tile_columns, across.output - x) + ring_columns;
        const float* source =
            &operands_.inputs[(map * down.input + y * down.stride + tap[1] * down.dilation) * across.input +
                              x * across.stride + tap[2] * across.dilation];
        float* cells = &patches_[patch * patch_size_ + row * pitch_];
        for (int64_t column = 0; column < length; ++column) cells[column] = source[column * across.stride];
        values += length;
      }
    }
    clock_.counts.input_reads += values;
    wait_for(load_port_, values * work_.activations.bits);
    if (work_.input_off_chip || map_.maps_spill) ddr_bits_ += values * work_.activations.bits;
  }

  /// Every core takes the value of the one `offset` cells on. At a partition's seam, a predicate picks the ring
  /// instead.
  void shift(std::vector<float>& cells, int64_t offset, int64_t times) {
    while (times-- > 0) {
      if (map_.partitions.count() > 1) clock_.tick(Activity::Predication);
      cross_link(work_.activations.bits);
      std::copy(cells.begin() + offset, cells.end(), cells.begin());
    }
  }

  void cross_link(int64_t bits) {
    for (; bits > 0; bits -= array_.link_bits) clock_.tick(Activity::Neighbour);
  }

  void keep_tap(int64_t count, int64_t tap) {
    for (int64_t patch = 0; patch < feeds_ * count; ++patch) {
      float* kept = window_of(patch / count, patch % count, tap);
      for (int64_t row = 0; row < map_.tile_rows; ++row) {
        std::copy_n(&moving_[patch * patch_size_ + row * pitch_], map_.tile_columns, kept + row * map_.tile_columns);
      }
    }
  }

  /// Whenever the operand registers are full, or a group ends, each of its sums takes them.
  void consume_window(int64_t slot, int64_t member) {
    const int64_t channel_slot = slot % channels_.slots();
    for (int64_t tap = 0; tap < taps_; ++tap) {
      for (int64_t feed = 0; feed < feeds_; ++feed) {
        std::copy_n(window_of(feed, member, tap), cores_,
                    &registers_[(feed * map_.rate + std::ssize(lanes_)) * cores_]);
      }
      lanes_.push_back({channel_slot, tap});
      const bool ends_group = channel_slot + 1 == channels_.slots() && tap + 1 == taps_;
      if (std::ssize(lanes_) < map_.rate && !ends_group) continue;
      for (int64_t output_slot = 0; output_slot < outputs_.slots(); ++output_slot) {
        issue(slot / channels_.slots(), output_slot);
      }
      lanes_.clear();
    }
  }

  void issue(int64_t group_slot, int64_t output_slot) {
    if (work_.multiplies()) await_weights();
    const int64_t cycles = work_.multiplies() ? 1 : work_.steps_per_input;
    clock_.tick(work_.multiplies() ? Activity::Mac : Activity::OtherCompute, cycles);
    const int64_t slot = group_slot * outputs_.slots() + output_slot;
    for_each_owner(group_slot, output_slot, [&](int64_t partition, int64_t first_feed, int64_t result) {
      for (int64_t share = 0; share < reducing_ && channels_.item(share, lanes_[0].channel_slot) >= 0; ++share) {
        busy_[partition + share] += cycles;
        accumulate(sums_of(partition + share, slot), first_feed + share, share, result);
      }
    });
  }

  /// Calls `visit(first partition, first feed, output channel)` for each set of partitions that has this sum.
  template <typename Visit>
  void for_each_owner(int64_t group_slot, int64_t output_slot, const Visit& visit) {
    for (int64_t g = 0; g < map_.group_spread && groups_.item(g, group_slot) >= 0; ++g) {
      for (int64_t o = 0; o < map_.output_spread && outputs_.item(o, output_slot) >= 0; ++o) {
        visit((g * map_.output_spread + o) * reducing_, g * reducing_,
              groups_.item(g, group_slot) * work_.outputs + outputs_.item(o, output_slot));
      }
    }
  }

  /// Each partition has a broadcast bus of its own, and on-chip memory feeds them all. A word is sent whole.
  void await_weights() {
    const int64_t word = map_.rate * work_.weights.bits;
    const int64_t words = groups_.partitions_used() * outputs_.partitions_used() * channels_.partitions_used();
    while (true) {
      broadcast_.deliver();
      weight_port_.deliver();
      if (broadcast_.holds(word) && weight_port_.holds(word * words)) break;
      clock_.tick(Activity::OnChip);
    }
    broadcast_.take(word);
    weight_port_.take(word * words);
  }

  void accumulate(double* __restrict sums, int64_t feed, int64_t share, int64_t result) {
    const int64_t cores = cores_;
    const double* values = &registers_[feed * map_.rate * cores];
    if (!work_.multiplies()) return combine(sums, values);
    const int64_t row = (work_.computed_weights ? plane_ * work_.groups * work_.outputs : 0) + result;
    int64_t weights = 0;
    for (const Lane& lane : lanes_) {
      const int64_t channel = channels_.item(share, lane.channel_slot);
      if (channel < 0) break;
      const double weight = operands_.weights[(row * work_.inputs + channel) * taps_ + lane.tap];
      for (int64_t core = 0; core < cores; ++core) sums[core] += weight * values[core];
      values += cores;
      ++weights;
    }
    clock_.counts.filter_reads += weights;
    if (map_.fetches_weights(work_, first_tile_)) ddr_bits_ += weights * work_.weights.bits;
  }

  void combine(double* sums, const double* values) const {
    std::transform(sums, sums + cores_, values, sums, operands_.reducer.combine);
  }

  /// In a tree: each round halves the partitions that hold a part of the sum.
  void reduce_across_partitions() {
    for (int64_t step = 1; step < reducing_; step *= 2) {
      for (int64_t slot = 0; slot < sum_slots(); ++slot) {
        for (int64_t link = 0; link < map_.links_to(step); ++link) cross_link(work_.sum_bits());
        clock_.tick(Activity::OtherCompute);
        for_each_owner(slot / outputs_.slots(), slot % outputs_.slots(), [&](int64_t first, int64_t, int64_t) {
          for (int64_t partition = first; partition < first + reducing_; partition += 2 * step) {
            combine(sums_of(partition, slot), sums_of(partition + step, slot));
            ++busy_[partition];
          }
        });
      }
    }
  }

  void finish_and_store() {
    int64_t results = 0;
    for (int64_t slot = 0; slot < sum_slots(); ++slot) {
      clock_.tick(Activity::OtherCompute, work_.steps_per_result);
      if (std::ssize(held_) < cores_) clock_.tick(Activity::Predication);
      for_each_owner(slot / outputs_.slots(), slot % outputs_.slots(), [&](int64_t partition, int64_t, int64_t result) {
        busy_[partition] += work_.steps_per_result;
        double* map = &run_.sums[(plane_ * work_.groups * work_.outputs + result) * work_.positions()];
        for (const HeldPosition& held : held_) map[held.position] = sums_of(partition, slot)[held.core];
        results += std::ssize(held_);
      });
    }
    clock_.counts.output_writes += results;

    const int64_t residual_bits = work_.residual ? results * work_.activations.bits : 0;
    Port residuals = on_chip_port();
    wait_for(residuals, residual_bits);
    Port stores = on_chip_port();
    Port addresses(array_.random_stores_per_cycle);
    while (!stores.holds(results * work_.result_bits) || !addresses.holds(work_.scatters ? results : 0)) {
      stores.deliver();
      addresses.deliver();
      clock_.tick(Activity::OnChip);
    }
    if (map_.maps_spill) ddr_bits_ += residual_bits;
    if (work_.output_off_chip || map_.maps_spill) ddr_bits_ += results * work_.result_bits;
  }

  const CoreArray& array_;
  const Workload& work_;
  const CoreMapping& map_;
  const Operands& operands_;
  Clock clock_;
  const int64_t reducing_;
  const int64_t cores_;  ///< of one partition
  const int64_t feeds_;
  const int64_t taps_;
  const int64_t bundle_;

  // The tile.
  int64_t plane_ = 0;
  int64_t slice_ = 0;
  int64_t top_ = 0;
  int64_t left_ = 0;
  bool first_tile_ = true;
  std::vector<HeldPosition> held_;
  std::vector<int64_t> busy_;  ///< for each partition

  // The step.
  Deal groups_;
  Deal outputs_;
  Deal channels_;
  int64_t ddr_bits_ = 0;
  Port load_port_{0};
  Port weight_port_{0};
  Port broadcast_{0};

  // What the cores and the ring hold.
  std::vector<float> patches_;  ///< [feed][channel of the bundle][row][column]
  std::vector<float> moving_;   ///< a copy on its way along the rows
  int64_t pitch_ = 0;
  int64_t patch_size_ = 0;
  std::vector<float> windows_;     ///< [feed][channel of the bundle][tap][core]
  std::vector<double> registers_;  ///< [feed][lane][core]
  std::vector<Lane> lanes_;
  std::vector<double> sums_;  ///< [partition][slot][core]

  LayerRun run_;
};

}  // namespace

LayerRun run_layer(const CoreArray& array, const Workload& work, const Partitions& partitions, const Operands& operands,
                   const Heartbeat& heartbeat) {
  return CoreMachine(array, work, require_mapping(array, work, partitions), operands, heartbeat).run();
}

}  // namespace layerscope::stepped
