#pragma once

#include <cstdint>

#include "engine/graph/error.h"

namespace layerscope::onnx_import {

/// Bounds what the import on this thread computes ahead of time, in numbers made or read: a fixed allowance, and more
/// for each number that the file stores. So a few bytes cannot ask for gigabytes or hours.
class WorkLimit {
 public:
  /// It ends the import at once, where an unsupported node is only added to the list.
  class Exceeded : public Error {
   public:
    using Error::Error;
  };

  WorkLimit();
  ~WorkLimit();
  WorkLimit(const WorkLimit&) = delete;
  WorkLimit& operator=(const WorkLimit&) = delete;

  void allow_for_stored(int64_t numbers);

  /// Call it before the work. Outside an import it does nothing.
  static void spend(int64_t numbers);

 private:
  int64_t left_;
};

}  // namespace layerscope::onnx_import
