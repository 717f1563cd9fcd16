#pragma once

#include <layerscope/device.h>

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/plan/lowering.h"
#include "engine/runtime/prepared_kernel.h"

namespace layerscope {

/// A stretch of the arena, which one or more tensors view.
struct Buffer {
  int64_t bytes = 0;
  int first_call = 0;
  int last_call = 0;
  int64_t offset = 0;
};

struct PlacedTensor {
  StoredTensor stored;
  int buffer = -1;                   ///< −1 for a tensor that lives inside a fused kernel, or is unused
  const Tensor* constant = nullptr;  ///< what an executor fills it with
};

/// Copies a tensor between the arena and a device's mirror of it.
struct Transfer {
  Plugin device;
  ls_direction direction;
  int next_layer = 0;
};

struct Call {
  std::shared_ptr<const PreparedKernel> kernel;  ///< null for a transfer, which has no nodes and one tensor
  std::vector<Node> nodes;
  std::vector<int> tensors;  ///< in the order of the kernel's problem
  int shared_scratch = -1;   ///< a buffer
  std::optional<Transfer> transfer;

  /// Null for a call that runs on the host.
  const Plugin* device() const {
    const Plugin& plugin = transfer ? transfer->device : kernel->plugin();
    return plugin.has_devices() ? &plugin : nullptr;
  }
};

/// The part of a plan that only executors read.
struct Program {
  std::vector<PlacedTensor> tensors;  ///< the model's values come first, under their own ids
  std::vector<Buffer> buffers;
  std::vector<Call> calls;
  /// Plain fp32 tensors, in the order of the graph's outputs and states.
  std::vector<int> outputs;
  std::vector<int> next_states;
  int64_t thread_scratch_bytes = 0;
  bool keeps_every_tensor = false;
  std::map<int, std::string> unmet_pins;  ///< by layer: the reason
};

}  // namespace layerscope
