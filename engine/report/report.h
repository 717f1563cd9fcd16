#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/report/rows.h"
#include "engine/simulate/simulation.h"

namespace layerscope {

struct ReportedClass {
  int64_t index = 0;
  std::string label;
  double score = 0;  ///< a probability
};

/// Everything that a report shows. It holds no pictures, and writing it removes credentials from URLs.
struct Report {
  std::string model;
  std::vector<Shape> input_shapes;
  std::vector<std::string> notes;
  std::string calibration;  ///< where activation ranges came from; empty if there are none

  std::string created;  ///< ISO 8601, UTC
  std::string processor;
  std::string instruction_set;
  int threads = 1;
  double packing_ms = 0;  ///< once, apart from inference
  int64_t arena_bytes = 0;
  Latency latency;
  std::vector<Row> layers;
  std::vector<Row> steps;

  // The caller fills in the rest, where it has them.
  std::string method;  ///< how the times were taken: "50 runs after 5 warm-up runs", "the last 120 frames"
  std::string source;  ///< what fed the network: a camera, a file, a URL
  std::vector<ReportedClass> top;
  std::optional<double> output_sqnr_db;  ///< of the network's output against fp32
  std::optional<Simulation> simulation;
};

/// `sqnr_db` is as for layer_rows().
Report make_report(const Plan& plan, const Timings& timings, std::span<const double> sqnr_db = {});

/// One JSON object; docs/reports.md lists its keys. Utilisation is in percent there.
std::string to_json(const Report& report);
std::string to_json(const Simulation& simulation);

/// One page that needs no other file, script or network.
std::string to_html(const Report& report);

/// Refuses a name that does not end in `.html`, `.htm` or `.json`. Call it before measuring, to refuse early.
void check_report_path(const std::filesystem::path& path);

/// Writes the format that the file's ending names.
void write_report(const Report& report, const std::filesystem::path& path);

}  // namespace layerscope
