#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/simulate/target.h"
#include "engine/simulate/workload.h"

namespace layerscope {

/// What a cycle is spent on. A transfer counts only where nothing hides it.
enum class Activity { Mac, OtherCompute, Predication, Neighbour, OnChip, Ddr, Fill };

inline constexpr std::array kActivities{Activity::Mac,       Activity::OtherCompute, Activity::Predication,
                                        Activity::Neighbour, Activity::OnChip,       Activity::Ddr,
                                        Activity::Fill};

/// "MAC", "other compute", "predication", "neighbour", "on-chip", "DDR" or "fill and drain".
std::string_view to_string(Activity activity);

/// Those that the target's kind has.
std::span<const Activity> activities_of(const Target& target);

/// What the closed form and the stepped simulator both count.
struct Counts {
  int64_t cycles = 0;
  std::array<int64_t, kActivities.size()> cycles_by{};  ///< by Activity; they add up to `cycles`
  int64_t transfer_cycles = 0;                          ///< in which DDR is busy, hidden or not
  int64_t ddr_bits = 0;
  /// Values that pass between on-chip memory and the cores.
  int64_t input_reads = 0;
  int64_t filter_reads = 0;
  int64_t output_writes = 0;

  int64_t cycles_of(Activity activity) const { return cycles_by[static_cast<size_t>(activity)]; }
  void spend(Activity activity, int64_t count) {
    cycles_by[static_cast<size_t>(activity)] += count;
    cycles += count;
  }
  void add(const Counts& other, int64_t times = 1);
  bool operator==(const Counts&) const = default;
};

/// Microjoules for one run, from 45 nm figures. Good for comparisons only.
struct Energy {
  double arithmetic = 0;
  double on_chip = 0;
  double ddr = 0;

  double total() const { return arithmetic + on_chip + ddr; }
};

/// The simulated cost of one layer, or of the whole network.
struct ArrayUse : Counts {
  int64_t compute_cycles = 0;  ///< MAC and other compute; on a systolic array, its fill and drain too
  double utilization = 0;      ///< 0 to 1: the share of all cores' cycles in which they compute
  int64_t macs = 0;
  Energy energy;
  Activity bound = Activity::Mac;  ///< what holds it back most
};

/// Bytes that cross an FPGA's edge for each frame.
struct OffChipTraffic {
  int64_t streams = 0;
  int64_t tables = 0;
  int64_t scalars = 0;
};

struct SimulatedLayer : ArrayUse {
  std::string name;
  Workload work;
  int64_t start_cycle = 0;  ///< 0 on an FPGA, whose stages all run at once
  int64_t peak_macs = 0;    ///< in a cycle, at this layer's precision
  std::string pin;          ///< the key under which the target pins it, if it does

  // On a core array:
  Partitions partitions;
  int64_t unpartitioned_cycles = 0;

  // On an FPGA:
  Folding folding;
  Resources resources;
  OffChipTraffic traffic;

  bool is_pinned() const { return !pin.empty(); }
};

struct FpgaBuild {
  Resources infrastructure;  ///< DMA and control, whatever the network
  Resources total;           ///< with the infrastructure
  OffChipTraffic traffic;
  std::string shortage;  ///< "needs 310 BRAMs where 112 are usable, most for conv5"; empty if the design fits
};

/// Estimates for one run of a network on an accelerator. Nothing here is measured. On an FPGA, `cycles` is the time
/// from frame to frame; elsewhere it is the sum over the layers.
struct Simulation : ArrayUse {
  Target target;
  double milliseconds = 0;
  double frames_per_second = 0;        ///< 0 for a network that takes no cycles
  std::vector<SimulatedLayer> layers;  ///< one for each layer of the graph
  int bottleneck = -1;                 ///< the slowest of the layers that `bound` holds back, if there is one
  std::optional<FpgaBuild> build;
  std::vector<std::string> notes;
};

/// The cycles in which each core computes. On an FPGA, a layer's cores are its PE × SIMD lanes, and the network's are
/// its stages, in one row.
struct CoreMap {
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<int64_t> busy;  ///< row-major
  int64_t cycles = 0;

  double share(size_t core) const {
    return cycles > 0 ? static_cast<double>(busy[core]) / static_cast<double>(cycles) : 0;
  }
  bool operator==(const CoreMap&) const = default;
};

/// "41 fps, bound by DDR in layer4.1.conv2".
std::string verdict(const Simulation& simulation);

/// How far the target's kind has been checked against anything real, in one sentence.
std::string_view validation_of(const Target& target);

/// How the layer lies on the target: its partitions, folds or folding.
std::string mapping_text(const Target& target, const SimulatedLayer& layer);

}  // namespace layerscope
