#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/graph/progress.h"
#include "engine/live/internal/frame_history.h"
#include "engine/plan/planner.h"

namespace layerscope {

/// A way to find activation ranges, which can be taken again when the preprocessing changes.
using RangeFinder = std::function<std::shared_ptr<const Calibration>(const Model&, Planner&, const Progress&)>;

RangeFinder ranges_from_path(std::string path);
RangeFinder ranges_from_frames(Frames frames);

}  // namespace layerscope
