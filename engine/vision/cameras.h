#pragma once

#include <string>
#include <vector>

namespace layerscope {

struct Camera {
  std::string device;  ///< "/dev/video0", which open_source() takes
  std::string name;
};

/// The devices that capture pictures, without the metadata device that many cameras have beside them.
std::vector<Camera> list_cameras();

}  // namespace layerscope
