#include "engine/report/simulation_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/report/text.h"
#include "engine/simulate/resource_kinds.h"

namespace layerscope {
namespace {

using SimulationCells = std::vector<SimulationTable::Cell>;

double share_of(int64_t part, int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

void add_resource_cells(SimulationCells& cells, const Resources& resources, const Fpga& fpga, const FpgaBuild& build) {
  for (const ResourceKind& kind : kResourceKinds) {
    const double of_part = kind.share(resources, fpga.part());
    cells.push_back({resources.*kind.field == 0 ? "0"
                                                : fmt::format("{:.15g} ({:.1f}% / {:.0f}%)", kind.count(resources),
                                                              100 * of_part, 100 * kind.share(resources, build.total)),
                     of_part});
  }
}

void add_resources(SimulationTable& table, const Simulation& simulation, const FpgaBuild& build) {
  const auto& fpga = std::get<Fpga>(simulation.target.design);
  const size_t others = table.columns.size();
  for (const ResourceKind& kind : kResourceKinds) {
    table.columns.push_back({fmt::format("{}{} (of part / total)", kind.name, kind.validated ? "" : ", unvalidated"),
                             "The count, its share of the part, and its share of the design"});
  }
  for (size_t layer = 0; layer < simulation.layers.size(); ++layer) {
    add_resource_cells(table.rows[layer], simulation.layers[layer].resources, fpga, build);
  }
  for (const auto& [name, resources] :
       {std::pair{"(infrastructure)", build.infrastructure}, {"(total)", build.total}}) {
    SimulationCells& cells = table.rows.emplace_back(others);
    cells[0].text = name;
    add_resource_cells(cells, resources, fpga, build);
  }
}

std::string activities_text(const Simulation& simulation) {
  std::string text;
  for (const Activity activity : activities_of(simulation.target)) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", to_string(activity),
                        percent_text(share_of(simulation.cycles_of(activity), simulation.cycles)));
  }
  return text;
}

}  // namespace

SimulationTable simulation_table(const Simulation& simulation) {
  const bool has_partitions = std::holds_alternative<CoreArray>(simulation.target.design);
  SimulationTable table;
  table.columns = {{"Layer", "", false},
                   {"Cycles", "Simulated cycles of one run, stalls included"},
                   {"Utilisation", "The share of all cores' cycles in which they compute"},
                   {"Bound by", "What holds the layer back most", false},
                   {has_partitions ? "Partitions" : "Folding", "How the layer is laid onto the target", false}};
  if (has_partitions) table.columns.push_back({"Gain", "How many times faster than without partitions"});
  table.columns.push_back({"Compute cycles", "Those in which the target computes"});

  int64_t longest = 0;
  for (const SimulatedLayer& layer : simulation.layers) longest = std::max(longest, layer.cycles);
  for (const SimulatedLayer& layer : simulation.layers) {
    SimulationCells& cells = table.rows.emplace_back();
    cells = {{layer.name}, {std::to_string(layer.cycles), share_of(layer.cycles, longest)}};
    if (layer.cycles > 0) {
      cells.push_back({percent_text(layer.utilization), layer.utilization});
      cells.push_back({std::string(to_string(layer.bound))});
      cells.push_back({mapping_text(simulation.target, layer)});
      if (has_partitions) cells.push_back({fmt::format("{:.2f}×", share_of(layer.unpartitioned_cycles, layer.cycles))});
      cells.push_back({std::to_string(layer.compute_cycles)});
    }
    cells.resize(table.columns.size());
  }
  if (simulation.build) add_resources(table, simulation, *simulation.build);
  return table;
}

std::vector<std::pair<std::string, std::string>> simulation_facts(const Simulation& simulation) {
  const Energy& energy = simulation.energy;
  std::vector<std::pair<std::string, std::string>> facts{
      {"Cycles", fmt::format("{}{}", simulation.cycles, simulation.build ? " from frame to frame" : "")},
      {"Spent on", activities_text(simulation)},
      {"Utilisation", percent_text(simulation.utilization)},
      {"Time", milliseconds_text(simulation.milliseconds) + " (simulated, not measured)"},
      {"Energy", fmt::format("{} at 45 nm: arithmetic {}, on-chip {}, DDR {}", energy_text(energy.total()),
                             energy_text(energy.arithmetic), energy_text(energy.on_chip), energy_text(energy.ddr))}};
  std::string traffic = bytes_text(ceil_div(simulation.ddr_bits, 8));
  if (simulation.build) {
    const OffChipTraffic& parts = simulation.build->traffic;
    traffic += fmt::format(": streams {}, tables {}, scalars {}", bytes_text(parts.streams), bytes_text(parts.tables),
                           bytes_text(parts.scalars));
  }
  facts.emplace_back("Off-chip", traffic);
  if (simulation.build) facts.emplace_back("Fits", simulation.build->shortage.empty() ? "yes" : "no");
  facts.emplace_back("Validation", validation_of(simulation.target));
  return facts;
}

std::string energy_text(double microjoules) {
  if (microjoules >= 999.5e3) return fmt::format("{:.3g} J", microjoules / 1e6);
  if (microjoules >= 999.5) return fmt::format("{:.3g} mJ", microjoules / 1e3);
  return microjoules >= 0.9995 ? fmt::format("{:.3g} µJ", microjoules) : fmt::format("{:.3g} nJ", microjoules * 1e3);
}

}  // namespace layerscope
