#pragma once

#include <functional>
#include <string>

#include "engine/graph/progress.h"
#include "engine/vision/frame.h"

namespace layerscope {

/// sample_frames() for a video or a stream. It stands apart because the library, which has no OpenCV, replaces it.
std::string sample_video(const std::string& location, int limit, const std::function<void(const Frame&)>& visit,
                         const Progress& progress);

}  // namespace layerscope
