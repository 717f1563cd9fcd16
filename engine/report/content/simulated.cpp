#include <fmt/core.h>

#include <algorithm>

#include "engine/report/content/cells.h"
#include "engine/report/content/sections.h"
#include "engine/report/document/column_chart.h"
#include "engine/report/text.h"

namespace layerscope::content {
namespace {

/// A larger array is shown in blocks of cores.
constexpr int kMostCoresAcross = 32;

Cards simulated_cards(const Simulation& simulation) {
  return {{"Time", milliseconds_text(simulation.milliseconds),
           fmt::format("{:.1f} runs a second", simulation.frames_per_second)},
          {"Cycles", count_text(simulation.cycles), count_text(simulation.compute_cycles) + " computing"},
          {"Utilisation", percent_text(simulation.utilization), "of core cycles compute"},
          {"Most cycles go to", std::string(to_string(simulation.bound_by()))}};
}

Drawing cycle_chart(const Simulation& simulation) {
  ColumnChart chart{"Cycles of each simulated layer"};
  for (const SimulatedLayer& layer : simulation.layers) {
    chart.stacks.push_back({fmt::format("{}: {} cycles", layer.name, count_text(layer.cycles))});
  }
  for (const Activity activity : kActivities) {
    const auto cycles = static_cast<double>(simulation.cycles_of(activity));
    if (cycles == 0) continue;
    const Ink ink = series_ink(Ink::Simulated, static_cast<size_t>(activity));
    const std::string share = percent_text(cycles / static_cast<double>(simulation.cycles));
    chart.legend.push_back({fmt::format("{} {}", to_string(activity), share), ink});
    for (size_t index = 0; index < chart.stacks.size(); ++index) {
      chart.stacks[index].parts.push_back({static_cast<double>(simulation.layers[index].cycles_of(activity)), ink});
    }
  }
  return draw(chart);
}

double mean_busy(const Simulation& simulation, int first_row, int first_column, int block) {
  double sum = 0;
  int cores = 0;
  for (int row = first_row; row < std::min(first_row + block, simulation.rows); ++row) {
    for (int column = first_column; column < std::min(first_column + block, simulation.columns); ++column, ++cores) {
      sum += simulation.core_busy.at(row * simulation.columns + column);
    }
  }
  return sum / cores;
}

Drawing core_map(const Simulation& simulation) {
  constexpr double kSide = 180;
  const int across = std::max(simulation.rows, simulation.columns);
  const int block = (across + kMostCoresAcross - 1) / kMostCoresAcross;
  const double pitch = kSide / across;
  Drawing drawing{"Share of the time in which each core computes", std::max(pitch * (simulation.rows + block), 50.0)};
  for (int row = 0; row < simulation.rows; row += block) {
    for (int column = 0; column < simulation.columns; column += block) {
      const double busy = mean_busy(simulation, row, column, block);
      Drawing::Box box{pitch * column, pitch * row, 0.9 * pitch * block, 0.9 * pitch * block, Ink::Line};
      drawing.boxes.push_back(box);
      drawing.boxes.push_back({box.x, box.y, box.width, box.height, Ink::Simulated, busy, percent_text(busy)});
    }
  }
  const auto [idlest, busiest] = std::ranges::minmax(simulation.core_busy);
  drawing.labels = {
      {kSide + 20, 10, fmt::format("{} × {} cores; a stronger colour is busier", simulation.rows, simulation.columns)},
      {kSide + 20, 32, fmt::format("From {} to {}", percent_text(idlest), percent_text(busiest))}};
  return drawing;
}

Table simulated_layer_table(const Simulation& simulation) {
  Table table{"Simulated layers",
              {number_column("Row"),
               {"Layer"},
               {"Mostly"},
               number_column("Cycles"),
               number_column("Utilisation"),
               bar_column("")}};
  for (const SimulatedLayer& layer : simulation.layers) {
    table.rows.push_back({row_number_cell(table.rows.size()),
                          {layer.name},
                          {layer.cycles > 0 ? std::string(to_string(layer.bound_by())) : ""},
                          whole_number_cell(layer.cycles, count_text),
                          layer.cycles > 0 ? Cell{percent_text(layer.utilization), layer.utilization} : Cell{},
                          bar_cell(layer.utilization, 1)});
  }
  return table;
}

}  // namespace

Section simulated(const Report& report) {
  if (!report.simulation) return {};
  const Simulation& simulation = *report.simulation;
  const Paragraph caveat{simulation.target + ". An estimate, not validated against hardware; nothing here is measured.",
                         Ink::Faint};
  Section section{"Simulated", Ink::Simulated, {caveat, simulated_cards(simulation), cycle_chart(simulation)}};
  if (!simulation.core_busy.empty()) section.blocks.emplace_back(core_map(simulation));
  section.blocks.emplace_back(simulated_layer_table(simulation));
  return section;
}

}  // namespace layerscope::content
