#pragma once

#include <stdexcept>

namespace layerscope {

/// A refusal that users read. Its message names the cause and, where there is one, the way out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace layerscope
