#include "engine/report/report.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cctype>
#include <ctime>

#include "engine/graph/error.h"
#include "engine/platform/files.h"
#include "engine/platform/machine.h"

namespace layerscope {
namespace {

std::string ending_of(const std::filesystem::path& path) {
  std::string ending = path.extension().string();
  std::ranges::transform(ending, ending.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return ending;
}

}  // namespace

Report make_report(const Plan& plan, const Timings& timings, std::span<const double> sqnr_db) {
  const Model& model = *plan.model;
  Report report{.model = model.name,
                .notes = model.notes,
                .created = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
                .processor = processor_name(),
                .instruction_set = plan.instruction_set,
                .threads = plan.threads,
                .packing_ms = plan.packing_ms,
                .arena_bytes = plan.arena_bytes,
                .latency = timings.total,
                .layers = layer_rows(plan, timings, sqnr_db),
                .steps = step_rows(plan, timings, sqnr_db)};
  for (const Port& input : model.graph.inputs) report.input_shapes.push_back(model.graph.shape(input.value));
  if (plan.recipe.calibration) report.calibration = plan.recipe.calibration->source;
  return report;
}

void check_report_path(const std::filesystem::path& path) {
  const std::string ending = ending_of(path);
  if (ending != ".html" && ending != ".htm" && ending != ".json") {
    refuse("Cannot write a report to ", path.string(), ": its name must end in .html or .json");
  }
}

void write_report(const Report& report, const std::filesystem::path& path) {
  check_report_path(path);
  write_file(path, ending_of(path) == ".json" ? to_json(report) + '\n' : to_html(report));
}

}  // namespace layerscope
