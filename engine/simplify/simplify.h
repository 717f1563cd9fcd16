#pragma once

#include "engine/graph/graph.h"

namespace layerscope {

/// A Convert layer of this kind stays a layer. It divides by its scale, where a fused one multiplies by the reciprocal.
inline constexpr const char* kSeparateConversionKind = "conversion";

/// Fuses what importers lower naively, and drops whatever no output needs. The graph computes the same function, up to
/// fp32 rounding. A fused layer keeps the name of its main node and lists the others in `sources`. Value ids change.
void simplify(Graph& graph);

}  // namespace layerscope
