#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/setup_summary.h"
#include "engine/report/json_text.h"
#include "engine/report/simulation_table.h"
#include "engine/report/text.h"
#include "engine/simulate/scalesim/topology.h"
#include "engine/simulate/settings.h"
#include "engine/simulate/simulate.h"
#include "engine/simulate/sweep.h"
#include "engine/simulate/target_file.h"
#include "engine/workflow/stepping.h"

namespace layerscope::cli {
namespace {

/// A model or a SCALE-Sim topology, and what the command says about it.
struct SimulatedNetwork {
  std::optional<Setup> setup;
  std::vector<LayerWork> layers;
  std::vector<std::string> notes;
  Table facts = fact_table();
  Json heading;  ///< of a topology

  std::string json_with(const Json& results) const {
    Json object = heading;
    object.update(results);
    object["notes"] = notes;
    return setup ? json_with_setup(*setup, object) : json_text(std::move(object)) + '\n';
  }
};

SimulatedNetwork open_network(const ModelOptions& options, bool stepped, const Progress& progress) {
  SimulatedNetwork network;
  if (!is_topology_file(options.model)) {
    const bool wants_ranges = stepped || !options.calibration.empty() || !options.save_recipe.empty();
    const Setup& setup =
        network.setup.emplace(wants_ranges ? open_setup(options, progress) : open_precisions(options, progress));
    network.layers = workloads_of(setup.model->graph, setup.recipe);
    network.notes = setup.model->notes;
    network.facts = setup_facts(setup);
    return network;
  }
  if (!options.recipe.empty() || !options.save_recipe.empty()) {
    refuse("A topology has no weights, so it has no recipe; give it one --precision");
  }
  const Precision precision = options.precision.value_or(parse_precision("int8"));
  Topology topology = read_topology(options.model, precision);
  network.layers = std::move(topology.layers);
  network.notes = std::move(topology.notes);
  const std::string name = std::filesystem::path(options.model).stem().string();
  network.facts.add({"Topology", name});
  network.facts.add({"Precision", to_string(precision)});
  network.heading = {{"version", 1}, {"model", name}, {"precision", to_string(precision)}};
  return network;
}

Table layers_table(const Simulation& simulation, const std::optional<SteppedRun>& stepped) {
  const SimulationTable source = simulation_table(simulation);
  std::vector<Table::Column> columns;
  columns.reserve(source.columns.size() + 2);
  for (const auto& column : source.columns) {
    columns.push_back({column.title, column.is_number ? Table::Align::Right : Table::Align::Left});
  }
  columns.insert(columns.end(), {{"Stepped cycles", Table::Align::Right}, {"Values"}});
  Table table(columns);
  for (size_t row = 0; row < source.rows.size(); ++row) {
    std::vector<std::string> cells;
    for (const auto& cell : source.rows[row]) cells.push_back(cell.text);
    if (stepped && row < stepped->layers.size() && stepped->layers[row].cycles > 0) {
      cells.push_back(std::to_string(stepped->layers[row].cycles));
      cells.emplace_back(to_string(stepped->layers[row].values));
    }
    cells.resize(columns.size());
    table.add(std::move(cells));
  }
  return table;
}

Json stepped_json(const Simulation& simulation, const std::optional<SteppedRun>& stepped) {
  Json json = Json::parse(to_json(simulation));
  if (!stepped) return json;
  json["method"] = "closed form, confirmed by stepping";
  json["stepped"] = {{"cycles", stepped->cycles}, {"seconds", stepped->seconds}};
  for (size_t index = 0; index < stepped->layers.size(); ++index) {
    const SteppedLayer& layer = stepped->layers[index];
    json["layers"][index]["stepped"] = {{"cycles", layer.cycles}, {"values", to_string(layer.values)}};
  }
  return json;
}

std::string simulation_text(SimulatedNetwork& network, const Target& target, const Call& call,
                            const Progress& progress) {
  const Simulation simulation = simulate(network.layers, target);
  network.notes.insert(network.notes.end(), simulation.notes.begin(), simulation.notes.end());
  std::optional<SteppedRun> stepped;
  if (call.simulation.stepped) {
    stepped = network.setup ? step_model(*network.setup, call.model.engine, simulation, progress)
                            : step_through(simulation, progress);
    if (!stepped->disagreement.empty()) refuse("The stepped simulator disagrees: ", stepped->disagreement);
  }
  if (call.json) return network.json_with(stepped_json(simulation, stepped));

  for (const auto& [name, text] : simulation_facts(simulation)) network.facts.add({name, text});
  if (stepped) network.facts.add({"Stepped", fmt::format("{} ({:.1f} s)", summary_of(*stepped), stepped->seconds)});
  network.facts.add({"Verdict", verdict(simulation)});
  return layers_table(simulation, stepped).text() + '\n' + network.facts.text();
}

std::string sweep_text(const SimulatedNetwork& network, Target target, const std::vector<SweepAxis>& axes, bool as_json,
                       const Progress& progress) {
  constexpr Table::Align kRight = Table::Align::Right;
  std::vector<Table::Column> columns;
  std::vector<Setting> settings;
  for (const SweepAxis& axis : axes) {
    columns.push_back({axis.key, kRight});
    settings.push_back(setting_of(target, axis.key));
  }
  columns.insert(columns.end(), {{"Cycles", kRight}, {"Utilisation", kRight}, {"Energy", kRight}, {"Verdict"}});
  Table table(columns);
  Json points = Json::array();
  for (const SweepPoint& point : sweep(network.layers, target, axes, progress)) {
    std::vector<std::string> cells;
    Json json;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      cells.push_back(settings[axis].text_of(point.values[axis]));
      json[axes[axis].key] = settings[axis].is_number() ? Json(point.values[axis]) : Json(cells.back());
    }
    if (point.cycles > 0) {
      cells.insert(cells.end(),
                   {std::to_string(point.cycles), percent_text(point.utilization), energy_text(point.energy)});
      json.update({{"cycles", point.cycles},
                   {"frames_per_second", point.frames_per_second},
                   {"utilization", 100 * point.utilization},
                   {"energy_uj", point.energy}});
    }
    cells.resize(columns.size());
    cells.back() = point.verdict;
    table.add(std::move(cells));
    json.update({{"fits", point.fits}, {"verdict", point.verdict}});
    points.push_back(std::move(json));
  }
  return as_json ? network.json_with({{"target", to_string(target)}, {"sweep", points}})
                 : table.text() + '\n' + network.facts.text();
}

}  // namespace

Output simulate_command(const Call& call, const Progress& progress) {
  const SimulationOptions& options = call.simulation;
  Target target = open_target(call.target);
  for (const std::string& assignment : options.settings) assign_setting(target, assignment);
  for (const std::string& assignment : options.pins) assign_pin(target, assignment);
  check_target(target);
  std::vector<SweepAxis> axes;
  axes.reserve(options.sweeps.size());
  for (const std::string& text : options.sweeps) axes.push_back(parse_sweep_axis(target, text));

  SimulatedNetwork network = open_network(call.model, options.stepped, progress);
  network.facts.add({"Target", to_string(target)});
  std::string text = axes.empty() ? simulation_text(network, target, call, progress)
                                  : sweep_text(network, target, axes, call.json, progress);
  if (!options.save_target.empty()) save_target(target, options.save_target);
  return {std::move(text), std::move(network.notes)};
}

}  // namespace layerscope::cli
