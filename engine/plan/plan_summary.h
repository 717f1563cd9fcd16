#pragma once

#include "engine/plan/plan.h"
#include "engine/quantize/edge_formats.h"

namespace layerscope {

/// Fills in the plan's layers and steps, which are what users see of its program.
void summarise_program(const EdgeFormats& formats, Plan& plan);

}  // namespace layerscope
