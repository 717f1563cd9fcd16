#include "product/panels.h"

#include <algorithm>

namespace layerscope::cpu {

std::vector<Panel> cut_into_panels(int64_t outputs, int64_t groups, int most_vectors) {
  const int64_t per_group = outputs / groups;
  std::vector<Panel> panels;
  int64_t vectors_before = 0;
  for (int64_t group = 0; group < groups; ++group) {
    for (int64_t first = 0; first < per_group; first += most_vectors * kLanes) {
      const int64_t width = std::min(per_group - first, most_vectors * kLanes);
      const auto vectors = static_cast<int>(divide_up(width, kLanes));
      panels.push_back({group, group * per_group + first, width, vectors, vectors_before});
      vectors_before += vectors;
    }
  }
  return panels;
}

void interleave_rows(const uint32_t* rows, int64_t pitch, int64_t lanes, int64_t words, uint32_t* vectors,
                     int64_t step) {
  const Ints lane = hn::Iota(kInts, 0);
  const Ints starts =
      hn::IfThenElseZero(lane < splat(static_cast<int32_t>(lanes)), lane * splat(static_cast<int32_t>(pitch)));
  const auto used = hn::FirstN(kWords, lanes);
  for (int64_t word = 0; word < words; ++word) {
    store(hn::IfThenElseZero(used, hn::GatherIndex(kWords, rows + word, starts)), vectors + word * step);
  }
}

}  // namespace layerscope::cpu
