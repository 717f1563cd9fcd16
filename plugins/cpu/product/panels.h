#pragma once

#include <cstdint>
#include <vector>

#include "product/tile.h"

namespace layerscope::cpu {

/// Output channels that one tile computes.
struct Panel {
  int64_t group;
  int64_t channel;  ///< the first
  int64_t width;
  int vectors;
  int64_t vectors_before;  ///< in all earlier panels

  int64_t padded_width() const { return vectors * kLanes; }
};

std::vector<Panel> cut_into_panels(int64_t outputs, int64_t groups, int most_vectors);

/// Writes `lanes` rows of `words` words, which lie `pitch` apart, as one vector for each word, `step` words apart.
void interleave_rows(const uint32_t* rows, int64_t pitch, int64_t lanes, int64_t words, uint32_t* vectors,
                     int64_t step);

}  // namespace layerscope::cpu
