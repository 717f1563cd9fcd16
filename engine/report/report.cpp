#include "engine/report/report.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ctime>

#include "engine/graph/error.h"
#include "engine/platform/files.h"
#include "engine/platform/machine.h"
#include "engine/platform/output_path.h"
#include "engine/report/content/sections.h"
#include "engine/report/precision_summary.h"

namespace layerscope {
namespace {

/// An ending comes before those that it ends in.
constexpr std::array kFormats{
    ReportFormat{".html", "Web page", to_html, true},
    ReportFormat{".pdf", "PDF", to_pdf, true},
    ReportFormat{".csv", "Layer table", to_csv},
    ReportFormat{".trace.json", "Trace for Perfetto", [](const Report& report) { return to_trace(report) + '\n'; }},
    ReportFormat{".json", "JSON", [](const Report& report) { return to_json(report) + '\n'; }},
};

/// Interruptions fall on other steps in each run, so they show in the total's median but not in the steps'.
bool looks_disturbed(const Timings& timings) {
  constexpr int kFewestRuns = 10;
  constexpr double kShortestMs = 0.5;
  double steps_ms = 0;
  for (const Latency& step : timings.steps) steps_ms += step.median_ms;
  const Latency& total = timings.total;
  return total.runs >= kFewestRuns && total.median_ms > kShortestMs &&
         (total.median_ms > 1.25 * steps_ms || total.p95_ms > 2 * total.median_ms);
}

}  // namespace

Report make_report(const Plan& plan, const Timings& timings, std::span<const double> sqnr_db) {
  const Model& model = *plan.model;
  Report report{.model = model.name,
                .precision = precision_summary(model.graph, plan.recipe),
                .notes = model.notes,
                .created = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
                .processor = processor_name() + (plan.device.empty() ? "" : " with " + plan.device),
                .instruction_set = plan.instruction_set,
                .threads = plan.threads,
                .packing_ms = plan.packing_ms,
                .arena_bytes = plan.arena_bytes,
                .latency = timings.total,
                .layers = layer_rows(plan, timings, sqnr_db),
                .steps = step_rows(plan, timings, sqnr_db)};
  for (const Port& input : model.graph.inputs) report.input_shapes.push_back(model.graph.shape(input.value));
  if (plan.recipe.calibration) report.calibration = plan.recipe.calibration->source;
  for (size_t index = 0; index < plan.layers.size(); ++index) {
    if (plan.layers[index].unmet_pin.empty()) continue;
    report.notes.push_back(concatenate("The kernel pinned for ", model.graph.layers[index].name, " is not used. ",
                                       plan.layers[index].unmet_pin));
  }
  if (looks_disturbed(timings)) {
    report.notes.emplace_back("The times vary widely; something else was probably using the processor.");
  }
  return report;
}

std::string conditions_of(const Report& report) {
  return fmt::format("{}, {}{}{} thread{}", report.processor, report.instruction_set,
                     report.instruction_set.empty() ? "" : ", ", report.threads, report.threads == 1 ? "" : "s");
}

std::optional<double> baseline_median_ms(const Report& report, const Row& row) {
  return report.baseline ? earlier_median_ms(row, report.baseline->row_median_ms) : std::nullopt;
}

std::string to_html(const Report& report) { return document::to_html(content::document_of(report)); }

std::string to_pdf(const Report& report) { return document::to_pdf(content::document_of(report)); }

std::span<const ReportFormat> report_formats() { return kFormats; }

const ReportFormat& check_report_path(const std::filesystem::path& path) {
  require_folder_of(path);
  std::string name = path.filename().string();
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  std::string endings;
  for (const ReportFormat& format : kFormats) {
    if (name.ends_with(format.ending)) return format;
    endings += concatenate(endings.empty() ? "" : &format == &kFormats.back() ? " or " : ", ", format.ending);
  }
  refuse("Cannot write a report to ", path.string(), ": its name must end in ", endings);
}

void write_report(const Report& report, const std::filesystem::path& path) {
  write_file(path, check_report_path(path).write(report));
}

}  // namespace layerscope
