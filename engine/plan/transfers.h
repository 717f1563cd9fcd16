#pragma once

#include "engine/plan/program.h"

namespace layerscope {

/// Each device that a program uses has a mirror of the arena. This adds a call wherever a tensor is read in another
/// memory than the one that it was written in. Constants get none: executors copy them once.
void add_transfers(const Graph& graph, Program& program);

}  // namespace layerscope
