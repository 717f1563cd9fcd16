#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/workflow/setup.h"

namespace layerscope {

/// Where a share lies with 95% confidence (Wilson), in percent.
struct Interval {
  double low = 0;
  double high = 0;
};

Interval confidence_interval(int hits, int trials);
/// "77.50% (73.2 to 81.3)".
std::string to_string(double percent, const Interval& interval);

/// A picture whose best class differs from the baseline's.
struct FlippedImage {
  std::filesystem::path path;
  int truth = 0;
  int baseline = 0;
  int now = 0;
};

/// Shares are in percent of `images`.
struct Evaluation {
  int images = 0;
  double top1 = 0;
  double top5 = 0;
  double agreement = 0;  ///< the same best class as the model as its file has it: fp32, unless the file is quantised
  double baseline_top1 = 0;
  std::string matched_by;               ///< how folder names became classes
  std::vector<std::string> unreadable;  ///< one message for each file that was left out
  Interval top1_interval;
  Interval top5_interval;
  double divergence = 0;  ///< of the probabilities from the baseline's: the mean Kullback-Leibler divergence, in nats
  std::vector<FlippedImage> flipped;
};

/// Scores the pictures in a folder that has one sub-folder for each class.
Evaluation evaluate(const Setup& setup, const EngineOptions& engine, const std::filesystem::path& folder,
                    const Progress& progress = ignore_progress);

}  // namespace layerscope
