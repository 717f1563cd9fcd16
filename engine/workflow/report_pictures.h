#pragma once

#include <vector>

#include "engine/report/picture.h"
#include "engine/vision/frame.h"
#include "engine/workflow/setup.h"

namespace layerscope {

/// What the network sees of a frame, then sheets of feature maps from layers spread over its depth.
std::vector<ReportPicture> report_pictures(const Setup& setup, const EngineOptions& engine, const Frame& frame);

}  // namespace layerscope
