#pragma once

#include <array>
#include <string_view>

#include "engine/simulate/target.h"

namespace layerscope {

/// One column of an FPGA's resource table.
struct ResourceKind {
  std::string_view name;
  std::string_view key;
  int64_t Resources::*field;
  int64_t pieces;  ///< of `field` in one of what users count
  bool validated;

  double count(const Resources& resources) const {
    return static_cast<double>(resources.*field) / static_cast<double>(pieces);
  }
  /// 0 to 1, or more for what overfills a part.
  double share(const Resources& resources, const Resources& whole) const {
    return whole.*field > 0 ? count(resources) / count(whole) : 0;
  }
};

inline constexpr std::array<ResourceKind, 4> kResourceKinds{
    {{"LUT", "luts", &Resources::luts, 1, true},
     {"flip-flop", "flip_flops", &Resources::flip_flops, 1, false},
     {"BRAM", "brams", &Resources::half_brams, 2, true},
     {"DSP", "dsps", &Resources::dsps, 1, false}}};

}  // namespace layerscope
