#pragma once

#include <string>

#include "engine/graph/custom_operation.h"

namespace layerscope {

/// Whether a loaded plugin defines the operation, whose name is "domain.Type".
bool is_custom_operation(const std::string& name);

/// Refuses a name that no loaded plugin defines, listing those that are defined.
op::Custom custom_operation(const std::string& name, CustomAttributes attributes);

}  // namespace layerscope
