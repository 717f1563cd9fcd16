#pragma once

#include <string>

namespace layerscope::opencl {

/// OpenCL C for activate(), combine(), exponential(), logarithm() and local_response(). It is written by running the
/// plugin kit's own definitions on symbols instead of numbers, so a device does the very operations that a processor
/// does, in the same order.
std::string traced_math();

}  // namespace layerscope::opencl
