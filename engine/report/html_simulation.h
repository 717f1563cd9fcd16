#pragma once

#include "engine/report/html.h"
#include "engine/simulate/simulation.h"

namespace layerscope::html {

Html simulated_section(const Simulation& simulation);

}  // namespace layerscope::html
