#include <cmath>

#include "engine/graph/error.h"
#include "engine/platform/files.h"
#include "engine/report/json_text.h"
#include "engine/report/report.h"
#include "engine/report/totals.h"
#include "engine/simulate/simulation_json.h"

namespace layerscope {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;
constexpr const char* kReportFormat = "layerscope-report";
constexpr uintmax_t kLargestReportBytes = 64 << 20;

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

Json accuracy_json(const ReportedAccuracy& scores) {
  // Rounded, so that 64.4 − 63.4 meets a limit of 1.
  const double drop = std::round(1e9 * (scores.baseline_top1 - scores.top1)) / 1e9;
  return {{"folder", scores.folder},
          {"images", scores.images},
          {"unreadable", scores.unreadable},
          {"top1", scores.top1},
          {"top5", scores.top5},
          {"agreement", scores.agreement},
          {"baseline_top1", scores.baseline_top1},
          {"top1_drop", drop}};
}

Json baseline_json(const RunSummary& baseline, const Latency& now) {
  Json object{{"name", baseline.name}, {"conditions", baseline.conditions}, {"figures", baseline.figures}};
  const double before_ms = baseline.figure("median_ms").value_or(0);
  if (before_ms > 0 && now.runs > 0) object["slowdown"] = 100 * (now.median_ms / before_ms - 1);
  return object;
}

Json outcome_json(const LimitOutcome& outcome) {
  return {{"figure", outcome.limit.figure->key},
          {outcome.limit.is_maximum ? "max" : "min", outcome.limit.bound},
          {"value", outcome.value ? Json(*outcome.value) : Json()},
          {"met", outcome.is_met()}};
}

/// All but the limits, which are checked against it.
Json report_json(const Report& report) {
  Json json = heading(kReportFormat);
  json.update({
      {"created", report.created},
      {"model", report.model},
      {"precision", report.precision},
      {"command", report.command},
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
  if (report.accuracy) json["accuracy"] = accuracy_json(*report.accuracy);
  if (report.baseline) json["baseline"] = baseline_json(*report.baseline, report.latency);
  return json;
}

int whole_number_at(const Json& object, const char* key) {
  if (!object.at(key).is_number_integer()) refuse("The report is damaged: \"", key, "\" is no whole number");
  return object.at(key).get<int>();
}

RunSummary summary_of_json(const Json& json) {
  const auto text = [](const Json& object, const char* key) { return object.at(key).get<std::string>(); };
  const Json& machine = json.at("machine");
  Report ran_on;
  ran_on.processor = text(machine, "processor");
  ran_on.instruction_set = text(machine, "instruction_set");
  ran_on.threads = whole_number_at(json, "threads");
  RunSummary summary{
      concatenate(text(json, "model"), " at ", text(json, "precision"), ", from ", text(json, "created")),
      conditions_of(ran_on), json.at("input_shapes").dump()};
  for (const Figure& figure : all_figures()) {
    const Json::json_pointer place(figure.json_pointer);
    if (json.contains(place) && !json.at(place).is_null()) {
      summary.figures.emplace(figure.key, json.at(place).get<double>());
    }
  }
  if (json.value("exact", false)) summary.figures["sqnr_db"] = INFINITY;
  if (json.at("runs") == 0)
    std::erase_if(summary.figures, [](const auto& entry) { return entry.first.ends_with("_ms"); });
  for (const Json& row : json.at("layers"))
    summary.row_median_ms[text(row, "name")] = row.at("median_ms").get<double>();
  return summary;
}

}  // namespace

RunSummary summary_of(const Report& report) { return summary_of_json(report_json(report)); }

RunSummary read_summary(const std::filesystem::path& path) {
  const Json json = Json::parse(read_file(path, kLargestReportBytes), nullptr, false);
  try {
    if (!json.is_object() || json.value("format", "") != kReportFormat) {
      refuse(path.string(), " is no JSON report. `report --out FILE.json` writes one");
    }
    if (const int version = whole_number_at(json, "version"); version > kReportVersion) {
      refuse(path.string(), " has version ", version, ", and this Layerscope reads reports up to version ",
             kReportVersion);
    }
    return summary_of_json(json);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    refuse("The report ", path.string(), " is damaged:", cause.substr(cause.find(']') + 1));
  }
}

std::vector<std::string> baseline_caveats(const Report& report) {
  std::vector<std::string> caveats;
  const auto compare = [&](const char* verb, const std::string& before, const std::string& now) {
    if (before.empty() || before == now) return;
    caveats.push_back(concatenate("The baseline ", verb, before, ", so its times differ for that reason too."));
  };
  if (report.baseline) {
    compare("ran on ", report.baseline->conditions, conditions_of(report));
    compare("had the input shapes ", report.baseline->inputs, Json(report.input_shapes).dump());
  }
  return caveats;
}

std::vector<LimitOutcome> limit_outcomes(const Report& report) {
  std::vector<LimitOutcome> outcomes;
  if (report.limits.empty()) return outcomes;
  const RunSummary summary = summary_of(report);
  // What is left of a folder whose files were never fetched proves nothing.
  const bool is_remnant = report.accuracy && 9 * report.accuracy->unreadable > report.accuracy->images;
  for (const Limit& limit : report.limits) {
    const bool is_void = is_remnant && std::string_view(limit.figure->json_pointer).starts_with("/accuracy/");
    outcomes.push_back({limit, is_void ? std::nullopt : summary.figure(limit.figure->key)});
  }
  return outcomes;
}

std::string to_json(const Report& report) {
  Json json = report_json(report);
  if (!report.limits.empty()) json["limits"] = array_of(limit_outcomes(report), outcome_json);
  return json_text(std::move(json));
}

std::string to_json(const Simulation& simulation) {
  return json_text(with_simulation(heading("layerscope-simulation"), simulation));
}

}  // namespace layerscope
