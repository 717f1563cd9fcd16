#pragma once

#include <span>
#include <vector>

#include "engine/runtime/prepared_kernel.h"

namespace layerscope::conformance {

/// One for each tensor of a problem.
struct HostTensor {
  uint8_t* data = nullptr;  ///< null for one that the kernel does not get
  int64_t bytes = 0;
  bool is_output = false;
};

/// Runs a device's kernel on copies of the tensors that lie between poisoned margins, and copies the outputs back.
/// Refuses a kernel that changes anything else but its scratch memory.
void run_on_device(const PreparedKernel& kernel, std::span<const HostTensor> tensors);

}  // namespace layerscope::conformance
