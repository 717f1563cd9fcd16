#pragma once

#include <optional>
#include <string>

#include "engine/report/report.h"
#include "engine/simulate/target.h"
#include "engine/workflow/evaluate.h"
#include "engine/workflow/setup.h"

namespace layerscope {

inline constexpr int kMostProfileRuns = 100'000;

struct ProfileOptions {
  int runs = 0;  ///< 0 takes 100, or as many as fit into a few seconds
  /// Samples in one timed run. A model whose own batch is smaller runs as often as that takes.
  int64_t batch = 1;
  bool fuse_blocks = true;
  bool measure_error = true;
  bool pictures = false;  ///< puts the input picture and its feature maps into the report
  std::string source;     ///< a picture, folder or video that gives the input; empty takes a bundled sample or noise
  std::string labelled_folder;  ///< pictures to score accuracy on; empty for none
  std::optional<Target> target;
};

void add_accuracy(Report& report, const Evaluation& scores, const std::string& folder);

/// Times the network from float input to float output after a warm-up, then compares its layers with fp32.
Report profile(const Setup& setup, const EngineOptions& engine, const ProfileOptions& options,
               const Progress& progress = ignore_progress);

}  // namespace layerscope
