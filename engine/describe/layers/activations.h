#pragma once

#include <string>

#include "engine/describe/json.h"
#include "engine/graph/activation.h"

namespace layerscope::describe {

struct NamedActivation {
  std::string name;
  Activation function;
};

/// Reads a name, or an object with the name as its "type" and the function's options.
NamedActivation read_activation(const Json& given);

}  // namespace layerscope::describe
