#include <fmt/format.h>

#include "engine/report/report.h"
#include "engine/report/text.h"

namespace layerscope {
namespace {

constexpr int kCsvVersion = 1;

std::string csv_text(std::string_view text) {
  std::string field = "\"";
  for (const char letter : spreadsheet_text(shown_text(text))) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

std::string csv_number(std::optional<double> number) { return number ? fmt::format("{:.6g}", *number) : ""; }

const SimulatedLayer* simulated_layer_of(const Report& report, const Row& row) {
  if (!report.simulation || row.layer < 0 || row.layer >= std::ssize(report.simulation->layers)) return nullptr;
  return &report.simulation->layers[row.layer];
}

}  // namespace

std::string to_csv(const Report& report) {
  std::string csv =
      "name,kind,shape,precision,emulated,kernel,macs,weight_bytes,resident_bytes,output_bytes,median_ms,p95_ms,"
      "timed_with,sqnr_db,baseline_median_ms,simulated_cycles,simulated_utilization,version\r\n";
  for (const Row& row : report.layers) {
    const SimulatedLayer* simulated = simulated_layer_of(report, row);
    csv += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\r\n", csv_text(row.name),
                       csv_text(row.kind), csv_text(fmt::format("{}", fmt::join(row.shape, "x"))),
                       csv_text(row.precision), row.emulated, csv_text(row.kernel), row.macs, row.weight_bytes,
                       row.resident_bytes, row.output_bytes, csv_number(row.latency.median_ms),
                       csv_number(row.latency.p95_ms), csv_text(row.timed_with), csv_number(row.sqnr_db),
                       csv_number(baseline_median_ms(report, row)), simulated ? std::to_string(simulated->cycles) : "",
                       simulated ? csv_number(100 * simulated->utilization) : "", kCsvVersion);
  }
  return csv;
}

}  // namespace layerscope
