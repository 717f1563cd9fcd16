#pragma once

#include <cstddef>
#include <functional>

namespace layerscope {

/// Calls `work` for 0 … count − 1 on up to `threads` threads (0 for every core), and passes on what it throws. It is
/// for coarse jobs outside inference: its threads end with it and never spin.
void in_parallel(size_t count, int threads, const std::function<void(size_t index)>& work);

}  // namespace layerscope
