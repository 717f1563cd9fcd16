#pragma once

#include "engine/vision/source.h"

namespace layerscope {

/// By its number or, on Linux, its device file.
std::unique_ptr<Source> open_camera(const std::string& device);

}  // namespace layerscope
