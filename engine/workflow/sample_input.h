#pragma once

#include <optional>
#include <string>

#include "engine/execute/executor.h"
#include "engine/vision/frame.h"

namespace layerscope {

struct SampleInput {
  std::string source;
  std::optional<Frame> frame;
};

/// Fills the executor's inputs from the first picture of `source`; if that is empty, from a bundled sample or noise.
SampleInput feed_sample(const Model& model, const std::string& source, Executor& executor);

}  // namespace layerscope
