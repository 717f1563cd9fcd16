#pragma once

#include <string>

#include "engine/workflow/setup.h"

namespace layerscope {

struct RepeatedRun {
  std::string target;           ///< may be empty
  std::string labelled_folder;  ///< may be empty
  bool fuse_blocks = true;
  std::filesystem::path report;
};

/// Where the command looks for the plan's recipe; empty if it needs none.
std::filesystem::path recipe_beside(const std::filesystem::path& report, const Plan& plan);

/// The call of layerscope-cli that measures and reports what the window shows. `options` are those that the model was
/// opened with, and `preprocessing` is the one in use.
std::string repeat_command(const ModelOptions& options, const Plan& plan, const Preprocessing& preprocessing,
                           const EngineOptions& engine, const RepeatedRun& run);

}  // namespace layerscope
