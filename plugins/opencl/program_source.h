#pragma once

#include <string>
#include <vector>

namespace layerscope::opencl {

/// What every program starts with, then these files of the kernels folder.
std::string program_source(const std::vector<std::string>& files);

}  // namespace layerscope::opencl
