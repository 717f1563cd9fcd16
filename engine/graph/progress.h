#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "engine/graph/error.h"

namespace layerscope {

/// Told how far a long job is (`total` is 0 when unknown). It cancels the job by throwing Cancelled.
using Progress = std::function<void(std::string_view activity, int64_t done, int64_t total)>;

class Cancelled : public Error {
 public:
  Cancelled() : Error("Cancelled") {}
};

inline void ignore_progress(std::string_view /*activity*/, int64_t /*done*/, int64_t /*total*/) {}

}  // namespace layerscope
