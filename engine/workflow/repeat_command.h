#pragma once

#include <string>

#include "engine/workflow/setup.h"

namespace layerscope {

/// The call of layerscope-cli that measures and reports what the window shows. `options` are those that the model was
/// opened with, and `target` may be empty.
std::string repeat_command(const ModelOptions& options, const Setup& setup, const EngineOptions& engine,
                           const std::string& target, bool fuse_blocks, const std::filesystem::path& report);

}  // namespace layerscope
