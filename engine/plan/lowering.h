#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/plan/lowered_operation.h"
#include "engine/plan/stored_tensor.h"
#include "engine/plan/weak_cache.h"

namespace layerscope {

/// A layer of the model, or a conversion that one needs.
struct Node {
  std::shared_ptr<const LoweredOperation> operation;
  std::vector<int> inputs;  ///< indices of tensors
  std::vector<int> outputs;
  int layer = 0;  ///< for a conversion, the layer that it precedes
  bool is_conversion = false;
};

/// The model with every format fixed, and no layout or kernel yet.
struct LoweredGraph {
  std::vector<StoredTensor> tensors;     ///< the model's values come first, under their own ids
  std::vector<const Tensor*> constants;  ///< for each tensor; null for those that are not
  std::vector<Node> nodes;
};

/// All that lowering one layer depends on.
struct OperationKey {
  Precision precision;
  std::vector<Format> formats;
  std::shared_ptr<const Calibration> calibration;  ///< null unless weights are rounded
  std::shared_ptr<const FittedWeights> fitted;

  bool operator==(const OperationKey&) const = default;
};
using OperationCache = WeakCache<OperationKey, LoweredOperation>;

LoweredGraph lower(const Graph& graph, const Recipe& recipe, const EdgeFormats& formats, OperationCache& cache);

/// An operation that has no parameters.
std::shared_ptr<const LoweredOperation> plain_operation(ls_operation operation);

}  // namespace layerscope
