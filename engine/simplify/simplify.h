#pragma once

#include "engine/graph/graph.h"

namespace layerscope {

/// Fuses what importers lower naively, and drops whatever no output needs. The graph computes the same function, up to
/// fp32 rounding. A fused layer keeps the name of its main node and lists the others in `sources`. Value ids change.
void simplify(Graph& graph);

}  // namespace layerscope
