#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace layerscope {

/// What a cycle is spent on. A transfer counts only where no computing hides it.
enum class Activity { Mac, OtherCompute, Broadcast, Neighbour, OnChip, Ddr };

inline constexpr std::array kActivities{Activity::Mac,       Activity::OtherCompute, Activity::Broadcast,
                                        Activity::Neighbour, Activity::OnChip,       Activity::Ddr};

/// "MAC", "other compute", "broadcast", "neighbour", "on-chip" or "DDR".
std::string_view to_string(Activity activity);

/// The simulated cost of one layer, or of the whole network.
struct ArrayUse {
  int64_t cycles = 0;
  int64_t compute_cycles = 0;                           ///< Mac and OtherCompute
  std::array<int64_t, kActivities.size()> cycles_by{};  ///< by Activity; they add up to `cycles`
  double utilization = 0;                               ///< 0 to 1: the mean of `core_busy`
  std::vector<float> core_busy;  ///< rows × columns, row-major: the share of `cycles` in which each core computes

  int64_t cycles_of(Activity activity) const { return cycles_by[static_cast<size_t>(activity)]; }
  /// The activity that takes the most cycles.
  Activity bound_by() const;
};

struct SimulatedLayer : ArrayUse {
  std::string name;
};

/// Estimates for one run of a network on an accelerator. Nothing here is measured.
struct Simulation : ArrayUse {
  std::string target;  ///< for display
  int rows = 0;
  int columns = 0;
  double milliseconds = 0;
  double frames_per_second = 0;        ///< runs a second; 0 for a network that takes no cycles
  std::vector<SimulatedLayer> layers;  ///< one for each layer of the graph
};

}  // namespace layerscope
