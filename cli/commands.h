#pragma once

#include <string>
#include <vector>

#include "engine/export/export_onnx.h"
#include "engine/workflow/profile.h"

namespace layerscope::cli {

struct TuneCall {
  std::optional<double> max_drop;
  std::optional<double> min_sqnr;
  std::string objective = "latency";
  std::vector<std::string> formats;
  std::vector<std::string> pins;
  int64_t max_memory = 0;
};

struct SimulationOptions {
  bool stepped = false;
  std::vector<std::string> settings;  ///< KEY=VALUE
  std::vector<std::string> pins;      ///< LAYER=2x4
  std::vector<std::string> sweeps;    ///< KEY=8,16,32
  std::string save_target;
};

struct PluginCheck {
  std::optional<std::string> file;
  std::string kind;
  int seed = 0;
  int cases = 0;
};

/// What was typed. Each command reads its own part.
struct Call {
  std::vector<std::string> words;  ///< all of it
  ModelOptions model;
  bool json = false;
  std::vector<std::string>
      inputs;  ///< pictures for classify; NAME=FILE for run; recipes for compare; layers for kernels
  bool stream = false;
  std::string folder;
  std::string out;
  std::optional<OnnxDialect> dialect;
  int top = 5;
  size_t worst_layers = 10;
  TuneCall tune;
  ProfileOptions profile;
  std::vector<std::string> reports;
  std::string baseline;
  std::vector<Limit> limits;
  std::string target = "core-array";
  SimulationOptions simulation;
  PluginCheck plugin_check;
};

/// Printed only once the command has succeeded, so that a refusal stands alone.
struct Output {
  std::string text;                ///< a table, or one JSON object
  std::vector<std::string> notes;  ///< for standard error
  std::vector<std::string> missed_limits;
  std::vector<std::string> failures;  ///< of a check, whose table is printed all the same
};

Output classify_command(const Call& call, const Progress& progress);
Output run_command(const Call& call, const Progress& progress);
Output compare_command(const Call& call, const Progress& progress);
Output diagnose_command(const Call& call, const Progress& progress);
Output tune_command(const Call& call, const Progress& progress);
Output evaluate_command(const Call& call, const Progress& progress);
Output export_command(const Call& call, const Progress& progress);
Output profile_command(const Call& call, const Progress& progress);
Output kernels_command(const Call& call, const Progress& progress);
Output devices_command(const Call& call, const Progress& progress);
Output plugins_command(const Call& call, const Progress& progress);
Output report_command(const Call& call, const Progress& progress);
Output simulate_command(const Call& call, const Progress& progress);

}  // namespace layerscope::cli
