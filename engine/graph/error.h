#pragma once

#include <sstream>
#include <string>

#include "engine/include/layerscope/error.h"

namespace layerscope {

template <typename... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <typename... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw Error(concatenate(parts...));
}

}  // namespace layerscope
