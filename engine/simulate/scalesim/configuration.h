#pragma once

#include <filesystem>

#include "engine/simulate/target.h"

namespace layerscope {

/// Reads the array, its buffers and its bandwidth from a SCALE-Sim configuration file of any version.
Target read_scalesim_configuration(const std::filesystem::path& path);

}  // namespace layerscope
