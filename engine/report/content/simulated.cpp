#include <fmt/core.h>

#include <algorithm>

#include "engine/report/content/cells.h"
#include "engine/report/content/sections.h"
#include "engine/report/document/column_chart.h"
#include "engine/report/text.h"
#include "engine/simulate/resource_kinds.h"
#include "engine/simulate/simulate.h"

namespace layerscope::content {
namespace {

/// A larger array is shown in blocks of cores.
constexpr int64_t kMostCoresAcross = 32;

std::string energy_text(double microjoules) {
  return microjoules < 999.5 ? fmt::format("{:.3g} µJ", microjoules) : fmt::format("{:.3g} mJ", microjoules / 1000);
}

Cards simulated_cards(const Simulation& simulation) {
  return {{"Time", milliseconds_text(simulation.milliseconds),
           fmt::format("{:.1f} runs a second", simulation.frames_per_second)},
          {"Cycles", count_text(simulation.cycles), count_text(simulation.compute_cycles) + " computing"},
          {"Utilisation", percent_text(simulation.utilization), "of core cycles compute"},
          {"Bound by", std::string(to_string(simulation.bound))},
          {"Energy", energy_text(simulation.energy.total()), "a run; for comparisons only"}};
}

Drawing cycle_chart(const Simulation& simulation) {
  ColumnChart chart{"Cycles of each simulated layer"};
  for (const SimulatedLayer& layer : simulation.layers) {
    chart.stacks.push_back({fmt::format("{}: {} cycles", layer.name, count_text(layer.cycles))});
  }
  Counts all;
  for (const SimulatedLayer& layer : simulation.layers) all.add(layer);
  for (const Activity activity : kActivities) {
    const auto cycles = static_cast<double>(all.cycles_of(activity));
    if (cycles == 0) continue;
    const Ink ink = series_ink(Ink::Simulated, static_cast<size_t>(activity));
    const std::string share = percent_text(cycles / static_cast<double>(all.cycles));
    chart.legend.push_back({fmt::format("{} {}", to_string(activity), share), ink});
    for (size_t index = 0; index < chart.stacks.size(); ++index) {
      chart.stacks[index].parts.push_back({static_cast<double>(simulation.layers[index].cycles_of(activity)), ink});
    }
  }
  return draw(chart);
}

double mean_busy(const CoreMap& map, int64_t first_row, int64_t first_column, int64_t block) {
  double sum = 0;
  int cores = 0;
  for (int64_t row = first_row; row < std::min(first_row + block, map.rows); ++row) {
    for (int64_t column = first_column; column < std::min(first_column + block, map.columns); ++column, ++cores) {
      sum += map.share(row * map.columns + column);
    }
  }
  return sum / cores;
}

Drawing busy_grid(const CoreMap& map) {
  constexpr double kSide = 180;
  const int64_t across = std::max(map.rows, map.columns);
  const int64_t block = (across + kMostCoresAcross - 1) / kMostCoresAcross;
  const double pitch = kSide / across;
  const double side = 0.9 * pitch * block;
  Drawing drawing{"Share of the time in which each core computes", std::max(pitch * (map.rows + block), 50.0)};
  for (int64_t row = 0; row < map.rows; row += block) {
    for (int64_t column = 0; column < map.columns; column += block) {
      const double busy = mean_busy(map, row, column, block);
      drawing.boxes.push_back({pitch * column, pitch * row, side, side, Ink::Line});
      drawing.boxes.push_back({pitch * column, pitch * row, side, side, Ink::Simulated, busy, percent_text(busy)});
    }
  }
  const auto share = [&](auto core) { return percent_text(map.share(core - map.busy.begin())); };
  const auto [idlest, busiest] = std::ranges::minmax_element(map.busy);
  drawing.labels = {{kSide + 20, 10, fmt::format("{} × {} cores; a stronger colour is busier", map.rows, map.columns)},
                    {kSide + 20, 32, fmt::format("From {} to {}", share(idlest), share(busiest))}};
  return drawing;
}

Table resource_table(const FpgaBuild& build) {
  Table table{"Resources", {{"Kind"}, number_column("In all"), number_column("For DMA and control")}};
  for (const ResourceKind& kind : kResourceKinds) {
    const auto cell = [&](const Resources& part) {
      return Cell{fmt::format("{}", kind.count(part)), kind.count(part)};
    };
    table.rows.push_back({{std::string(kind.name), {}, kind.validated ? "" : "not validated"},
                          cell(build.total),
                          cell(build.infrastructure)});
  }
  return table;
}

Table simulated_layer_table(const Simulation& simulation) {
  Table table{"Simulated layers",
              {number_column("Order"),
               {"Layer"},
               {"Mapping"},
               {"Bound by"},
               number_column("Cycles"),
               number_column("Utilisation"),
               bar_column("")}};
  for (const SimulatedLayer& layer : simulation.layers) {
    std::vector<Cell> cells{row_number_cell(table.rows.size()), {layer.name}};
    if (layer.cycles > 0) {
      cells.insert(cells.end(), {{mapping_text(simulation.target, layer)},
                                 {std::string(to_string(layer.bound))},
                                 whole_number_cell(layer.cycles, count_text),
                                 {percent_text(layer.utilization), layer.utilization},
                                 bar_cell(layer.utilization, 1)});
    }
    cells.resize(table.columns.size());
    table.rows.push_back(std::move(cells));
  }
  return table;
}

}  // namespace

Section simulated(const Report& report) {
  if (!report.simulation) return {};
  const Simulation& simulation = *report.simulation;
  Section section{
      "Simulated",
      Ink::Simulated,
      {Paragraph{to_string(simulation.target) + ": " + layerscope::verdict(simulation) + '.'},
       Paragraph{fmt::format("Nothing here is measured. {}", validation_of(simulation.target)), Ink::Faint}}};
  for (const std::string& note : simulation.notes) section.blocks.emplace_back(Paragraph{note, Ink::Warning});
  section.blocks.emplace_back(simulated_cards(simulation));
  section.blocks.emplace_back(cycle_chart(simulation));
  if (simulation.build) {
    section.blocks.emplace_back(resource_table(*simulation.build));
  } else if (const CoreMap map = core_map(simulation); !map.busy.empty()) {
    section.blocks.emplace_back(busy_grid(map));
  }
  section.blocks.emplace_back(simulated_layer_table(simulation));
  return section;
}

}  // namespace layerscope::content
