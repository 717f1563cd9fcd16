#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/workflow/setup.h"

namespace layerscope {

/// Shares are in percent of `images`.
struct Evaluation {
  int images = 0;
  double top1 = 0;
  double top5 = 0;
  double agreement = 0;  ///< the same best class as the model as its file has it: fp32, unless the file is quantised
  double baseline_top1 = 0;
  std::string matched_by;               ///< how folder names became classes
  std::vector<std::string> unreadable;  ///< one message for each file that was left out
};

/// Scores the pictures in a folder that has one sub-folder for each class.
Evaluation evaluate(const Setup& setup, const EngineOptions& engine, const std::filesystem::path& folder,
                    const Progress& progress = ignore_progress);

}  // namespace layerscope
