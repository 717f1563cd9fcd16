#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/simulate/simulation.h"

namespace layerscope {

/// A simulation as text, the same in the window and on the command line.
struct SimulationTable {
  struct Column {
    std::string title;
    std::string meaning;
    bool is_number = true;
  };
  struct Cell {
    std::string text;
    double bar = 0;  ///< 0 to 1, where the figure is a share of something
  };

  std::vector<Column> columns;
  /// One for each layer; on an FPGA, then the infrastructure and the total.
  std::vector<std::vector<Cell>> rows;
};

SimulationTable simulation_table(const Simulation& simulation);

/// The figures of the whole network, by name.
std::vector<std::pair<std::string, std::string>> simulation_facts(const Simulation& simulation);

/// "312 µJ", "4.10 mJ".
std::string energy_text(double microjoules);

}  // namespace layerscope
