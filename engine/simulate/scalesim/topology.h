#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/simulate/workload.h"

namespace layerscope {

struct Topology {
  std::vector<LayerWork> layers;
  std::vector<std::string> notes;  ///< what was left out
};

/// By its ending.
bool is_topology_file(const std::filesystem::path& path);

/// Reads a SCALE-Sim topology of convolutions or of M, N, K products. As there, inputs are already padded and output
/// sizes round up.
Topology read_topology(const std::filesystem::path& path, const Precision& precision);

}  // namespace layerscope
