#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/simulate/simulation.h"

namespace layerscope {

/// docs/simulation.md lists the keys. Utilisation and shares are in percent.
nlohmann::ordered_json simulation_json(const Simulation& simulation);

}  // namespace layerscope
