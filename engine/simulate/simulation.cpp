#include "engine/simulate/simulation.h"

#include <algorithm>

namespace layerscope {

std::string_view to_string(Activity activity) {
  constexpr std::array<std::string_view, kActivities.size()> kNames{"MAC",       "other compute", "broadcast",
                                                                    "neighbour", "on-chip",       "DDR"};
  return kNames[static_cast<size_t>(activity)];
}

Activity ArrayUse::bound_by() const { return kActivities[std::ranges::max_element(cycles_by) - cycles_by.begin()]; }

}  // namespace layerscope
