#pragma once

#include <string>
#include <vector>

#include "engine/graph/model.h"
#include "engine/onnx/compose/element_type.h"

namespace onnx {
class GraphProto;
}

namespace layerscope::onnx_import {

struct BoundInput {
  std::string name;
  Shape shape;
  ElementType type = ElementType::Float32;
};

struct BoundInputs {
  std::vector<BoundInput> inputs;  ///< without the initializers that older files list as inputs
  bool free_batch = false;
  std::vector<std::string> notes;
};

/// Gives every free dimension a size, or refuses and says how to.
BoundInputs bind_inputs(const onnx::GraphProto& graph, const InputBinding& binding);

}  // namespace layerscope::onnx_import
