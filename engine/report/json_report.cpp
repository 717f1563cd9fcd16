#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/platform/urls.h"
#include "engine/report/report.h"
#include "engine/report/totals.h"
#include "engine/simulate/simulation_json.h"

namespace layerscope {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

/// JSON has no infinity, so equality with fp32 is a key of its own.
void add_error(Json& object, const std::optional<double>& sqnr_db) {
  if (!sqnr_db) return;
  object["sqnr_db"] = std::isfinite(*sqnr_db) ? Json(*sqnr_db) : Json();
  object["exact"] = std::isinf(*sqnr_db) && *sqnr_db > 0;
}

Json row_json(const Row& row) {
  Json object{{"name", row.name},
              {"kind", row.kind},
              {"sources", row.sources},
              {"shape", row.shape},
              {"precision", row.precision},
              {"emulated", row.emulated},
              {"kernel", row.kernel},
              {"macs", row.macs},
              {"weight_bytes", row.weight_bytes},
              {"resident_bytes", row.resident_bytes},
              {"output_bytes", row.output_bytes},
              {"median_ms", row.latency.median_ms},
              {"p95_ms", row.latency.p95_ms}};
  if (!row.timed_with.empty()) object["timed_with"] = row.timed_with;
  add_error(object, row.sqnr_db);
  return object;
}

Json class_json(const ReportedClass& entry) {
  return {{"index", entry.index}, {"label", entry.label}, {"score", entry.score}};
}

Json with_simulation(Json object, const Simulation& simulation) {
  object.update(simulation_json(simulation));
  return object;
}

Json heading(const char* format) {
  return {{"format", format}, {"version", kReportVersion}, {"layerscope", LAYERSCOPE_VERSION}};
}

void remove_credentials(Json& json) {
  if (json.is_string()) json = without_credentials(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (Json& part : json) remove_credentials(part);
}

/// Names come from users' files, which need not be UTF-8.
std::string json_text(Json json) {
  remove_credentials(json);
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const Report& report) {
  Json json = heading("layerscope-report");
  json.update({
      {"created", report.created},
      {"model", report.model},
      {"input_shapes", report.input_shapes},
      {"notes", report.notes},
      {"source", report.source},
      {"calibration", report.calibration},
      {"machine", {{"processor", report.processor}, {"instruction_set", report.instruction_set}}},
      {"threads", report.threads},
      {"method", report.method},
      {"runs", report.latency.runs},
      {"latency_ms", {{"median", report.latency.median_ms}, {"p95", report.latency.p95_ms}}},
      {"packing_ms", report.packing_ms},
      {"macs", total_of(report.layers, &Row::macs)},
      {"weight_bytes", total_of(report.layers, &Row::weight_bytes)},
      {"resident_bytes", total_of(report.layers, &Row::resident_bytes)},
      {"arena_bytes", report.arena_bytes},
  });
  add_error(json, report.output_sqnr_db);
  json["top"] = array_of(report.top, class_json);
  json["layers"] = array_of(report.layers, row_json);
  json["steps"] = array_of(report.steps, row_json);
  if (report.simulation) json["simulation"] = with_simulation(Json::object(), *report.simulation);
  return json_text(std::move(json));
}

std::string to_json(const Simulation& simulation) {
  return json_text(with_simulation(heading("layerscope-simulation"), simulation));
}

}  // namespace layerscope
