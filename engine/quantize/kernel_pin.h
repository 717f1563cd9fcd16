#pragma once

#include <string>

namespace layerscope {

/// Which kernel a user wants for a layer.
struct KernelPin {
  std::string plugin;  ///< a name, "cpu", or with an instruction set or a device's number, "cpu/avx2" and "opencl/1"
  int variant = 0;     ///< 0 leaves the choice to the plugin; n is its nth alternative

  bool operator==(const KernelPin&) const = default;
};

inline constexpr int kMostKernelVariants = 8;

/// "cpu" or "cpu/avx2:1". Whether this machine has such a plugin does not matter here.
KernelPin parse_kernel_pin(const std::string& text);
std::string to_string(const KernelPin& pin);

}  // namespace layerscope
