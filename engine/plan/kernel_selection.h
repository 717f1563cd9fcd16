#pragma once

#include <map>
#include <vector>

#include "engine/plan/program.h"

namespace layerscope {

struct KernelSource {
  Plugin plugin;
  int variant = 0;

  bool operator==(const KernelSource&) const = default;
};

/// All that a prepared kernel depends on, within one planner.
struct KernelKey {
  std::vector<std::shared_ptr<const LoweredOperation>> operations;
  std::vector<StoredTensor> tensors;
  KernelSource source;

  bool operator==(const KernelKey&) const = default;
};
using KernelCache = WeakCache<KernelKey, PreparedKernel>;

struct SelectionOptions {
  std::vector<Plugin> plugins;  ///< asked in this order
  int threads = 1;
  bool fuse = true;
  std::map<int, KernelSource> pins;  ///< by layer: asked first, for that layer alone
};

/// Gives every node a kernel and every tensor a layout and a buffer, which has no place in the arena yet. Nodes that
/// only rename memory get no call; layouts that kernels need get a conversion.
Program select_kernels(const Graph& graph, LoweredGraph lowered, const SelectionOptions& options, KernelCache& cache);

}  // namespace layerscope
