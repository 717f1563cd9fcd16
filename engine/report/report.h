#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/report/figures.h"
#include "engine/report/picture.h"
#include "engine/report/rows.h"
#include "engine/runtime/work_span.h"
#include "engine/simulate/simulation.h"

namespace layerscope {

struct ReportedClass {
  int64_t index = 0;
  std::string label;
  double score = 0;  ///< a probability
};

/// Shares are in percent.
struct ReportedAccuracy {
  std::string folder;
  int images = 0;
  double top1 = 0;
  double top5 = 0;
  double agreement = 0;
  double baseline_top1 = 0;  ///< of the model as its file has it
  int unreadable = 0;
};

/// Everything that a report shows. Writing it removes credentials from URLs.
struct Report {
  std::string model;
  std::string precision;  ///< a summary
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
  std::string method;             ///< how the times were taken: "50 runs after 5 warm-up runs", "the last 120 frames"
  std::string source;             ///< what fed the network: a camera, a file, a URL
  std::vector<WorkSpan> one_run;  ///< thread by thread, for the trace
  std::vector<ReportedClass> top;
  std::optional<double> output_sqnr_db;  ///< of the network's output against fp32
  std::optional<Simulation> simulation;
  std::optional<ReportedAccuracy> accuracy;
  std::optional<RunSummary> baseline;
  std::vector<Limit> limits;
  std::vector<ReportPicture> pictures;  ///< users' own, and maps made from them, only with their consent
  std::string command;                  ///< that repeats the run
};

/// `sqnr_db` is as for layer_rows().
Report make_report(const Plan& plan, const Timings& timings, std::span<const double> sqnr_db = {});

/// "AMD EPYC, avx512, 2 threads".
std::string conditions_of(const Report& report);

RunSummary summary_of(const Report& report);
/// Of a JSON report.
RunSummary read_summary(const std::filesystem::path& path);

/// How the baseline's machine or inputs differ from this run's.
std::vector<std::string> baseline_caveats(const Report& report);

/// As earlier_median_ms().
std::optional<double> baseline_median_ms(const Report& report, const Row& row);

std::vector<LimitOutcome> limit_outcomes(const Report& report);

// docs/reports.md describes the formats.
std::string to_json(const Report& report);
std::string to_json(const Simulation& simulation);
std::string to_html(const Report& report);
std::string to_pdf(const Report& report);
std::string to_csv(const Report& report);
std::string to_trace(const Report& report);

struct ReportFormat {
  std::string_view ending;
  std::string_view title;
  std::string (*write)(const Report&);
  bool shows_pictures = false;
};

std::span<const ReportFormat> report_formats();

/// Refuses an ending that names no format, and a folder that is missing. Call it before measuring, to refuse early.
const ReportFormat& check_report_path(const std::filesystem::path& path);

/// Replaces the file in one step with the format that its ending names.
void write_report(const Report& report, const std::filesystem::path& path);

}  // namespace layerscope
