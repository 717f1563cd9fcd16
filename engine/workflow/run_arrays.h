#pragma once

#include <string>
#include <vector>

#include "engine/workflow/setup.h"

namespace layerscope {

struct NamedArray {
  std::string name;  ///< of a port; an input without one goes to the first port that no other names
  Tensor tensor;
  DataType type = DataType::Float32;  ///< of an output, as the model declares it
};

struct ArrayResults {
  Setup setup;
  std::vector<NamedArray> outputs;  ///< in the model's order
  std::vector<std::string> notes;   ///< the model's, and what else to know about these outputs
};

/// What lies along the first axis of the arrays.
enum class ArrayRows {
  Samples,  ///< each starts from a fresh state
  Frames,   ///< they run one after another, and each goes on from the state that the last one left
};

/// Opens the model with its free dimensions bound to the arrays' shapes, and runs it. Where the batch is fixed, the
/// arrays' batches run one after another and the outputs are joined.
ArrayResults run_arrays(const ModelOptions& options, std::vector<NamedArray> inputs, ArrayRows rows,
                        const Progress& progress = ignore_progress);

}  // namespace layerscope
