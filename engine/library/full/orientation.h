#pragma once

#include <string_view>

#include "engine/vision/frame.h"

namespace layerscope {

/// Turns and mirrors a picture as its EXIF block, from the TIFF header on, asks. A damaged block asks for nothing.
Frame upright(Frame stored, std::string_view exif);

}  // namespace layerscope
