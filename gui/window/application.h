#pragma once

#include <string>

#include "engine/workflow/model_options.h"

namespace layerscope::gui {

/// Shows the window until it closes, and returns the exit status.
int run_application(char** argv, const ModelOptions& options, const std::string& source);

}  // namespace layerscope::gui
