#pragma once

#include "engine/vision/source.h"

namespace layerscope {

std::unique_ptr<Source> open_camera(const std::string& device);

}  // namespace layerscope
