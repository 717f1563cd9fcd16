#pragma once

#include "engine/plan/program.h"

namespace layerscope {

inline constexpr int64_t kMaxArenaBytes = int64_t{16} << 30;

inline int64_t aligned_size(int64_t bytes) { return (bytes + LS_ALIGNMENT - 1) / LS_ALIGNMENT * LS_ALIGNMENT; }

/// Gives each buffer an offset, reusing the memory of those that are no longer needed. Returns the arena's size.
int64_t place_buffers(const Graph& graph, Program& program);

}  // namespace layerscope
