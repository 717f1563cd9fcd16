#pragma once

#include <optional>

#include "engine/live/machine_peak.h"
#include "gui/charts/xy_chart.h"
#include "gui/latency/run_log.h"

namespace layerscope::gui {

// `layer` is −1 for the whole network.

void show_history(XyChart& chart, const RunLog& log, int layer, std::optional<double> baseline_ms);
/// Of the newest plan's undisturbed runs.
void show_distribution(XyChart& chart, const RunLog& log, int layer, std::optional<double> baseline_ms);

/// Returns the plan's step for each point of the chart's last series.
std::vector<int> show_roofline(XyChart& chart, const Snapshot& snapshot, const MachinePeak& peak,
                               const std::vector<int>& selection);

}  // namespace layerscope::gui
