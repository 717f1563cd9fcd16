#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace layerscope {

/// A refusal that users read. Its message names the cause and, where there is one, the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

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
