#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace layerscope {

/// Red, green and blue bytes, row after row without padding.
struct ReportPicture {
  std::string caption;
  int width = 0;
  int height = 0;
  std::vector<uint8_t> rgb;
};

}  // namespace layerscope
