#pragma once

#include <span>

#include "engine/report/rows.h"

namespace layerscope {

/// The sum of one figure over rows: `total_of(report.layers, &Row::macs)`.
inline int64_t total_of(std::span<const Row> rows, int64_t Row::*figure) {
  int64_t total = 0;
  for (const Row& row : rows) total += row.*figure;
  return total;
}

}  // namespace layerscope
