#pragma once

#include "engine/workflow/model_options.h"

namespace CLI {
class App;
}

namespace layerscope {

/// Declares `--precision`, `--recipe` and the other model options; parsing fills `options`. The caller declares the
/// positional MODEL, which the window does not require.
void add_model_options(CLI::App& command, ModelOptions& options);

}  // namespace layerscope
