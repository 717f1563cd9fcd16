#pragma once

#include <string>
#include <vector>

namespace layerscope {

std::string processor_name();

/// The cores that this process may run on.
int available_cores();

/// The builds of the cpu plugin that this processor can run, fastest first: "avx512", "avx2" and "baseline", or
/// "dotprod" and "neon".
std::vector<std::string> supported_instruction_sets();

}  // namespace layerscope
