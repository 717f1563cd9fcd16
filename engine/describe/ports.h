#pragma once

#include "engine/describe/layer_builder.h"
#include "engine/graph/model.h"

namespace layerscope::describe {

/// Adds the description's "inputs" and "states". Returns whether the binding's batch decides a size.
bool open_ports(Workshop& workshop, const Fields& top, const InputBinding& binding);

/// Connects its "outputs", by default `last`, and each state's next value.
void close_ports(Workshop& workshop, const Fields& top, ValueId last);

}  // namespace layerscope::describe
