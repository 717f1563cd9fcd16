#pragma once

#include <cstdint>

namespace layerscope::testing {

/// How often any thread or library of this process has asked for heap memory.
int64_t allocation_count();

}  // namespace layerscope::testing
