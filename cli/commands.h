#pragma once

#include <string>
#include <vector>

#include "engine/workflow/profile.h"

namespace layerscope::cli {

/// What was typed. Each command reads its own part.
struct Call {
  ModelOptions model;
  bool json = false;
  std::vector<std::string> inputs;  ///< pictures for classify; NAME=FILE for run
  std::string folder;
  std::string out;
  int top = 5;
  ProfileOptions profile;
  std::string target = "core-array";
};

/// Printed only once the command has succeeded, so that a refusal stands alone.
struct Output {
  std::string text;                ///< a table, or one JSON object
  std::vector<std::string> notes;  ///< for standard error
};

Output classify_command(const Call& call, const Progress& progress);
Output run_command(const Call& call, const Progress& progress);
Output evaluate_command(const Call& call, const Progress& progress);
Output profile_command(const Call& call, const Progress& progress);
Output report_command(const Call& call, const Progress& progress);
Output simulate_command(const Call& call, const Progress& progress);

}  // namespace layerscope::cli
