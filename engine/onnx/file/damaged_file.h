#pragma once

#include "engine/graph/error.h"

namespace layerscope::onnx_import {

/// A fault of the file as a whole. It ends the import at once, where an unsupported node is only added to the list.
class DamagedFile : public Error {
 public:
  template <typename... Parts>
  explicit DamagedFile(const char* first, const Parts&... parts) : Error(concatenate(first, parts...)) {}
};

}  // namespace layerscope::onnx_import
