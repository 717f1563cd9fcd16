#pragma once

#include "engine/conformance/generator.h"
#include "engine/runtime/plugin.h"

namespace layerscope::conformance {

/// One layer of an operation that the plugin defines, with its default attributes and random shapes that its rule lets
/// pass. No reference knows the operation, so the expected results are the plugin's own on plain fp32 tensors.
/// Throws an Error if that run breaks the interface, or if no shapes pass.
void generate_custom(Generator& generator, const Plugin& plugin, const ls_definition& definition);

}  // namespace layerscope::conformance
