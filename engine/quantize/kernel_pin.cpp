#include "engine/quantize/kernel_pin.h"

#include <charconv>

#include "engine/graph/error.h"

namespace layerscope {

KernelPin parse_kernel_pin(const std::string& text) {
  const size_t colon = text.find(':');
  KernelPin pin{text.substr(0, colon)};
  bool is_valid = !pin.plugin.empty();
  if (colon != std::string::npos) {
    const char* end = text.data() + text.size();
    const std::from_chars_result read = std::from_chars(text.data() + colon + 1, end, pin.variant);
    is_valid &= read.ec == std::errc() && read.ptr == end && pin.variant >= 0 && pin.variant <= kMostKernelVariants;
  }
  if (!is_valid) {
    refuse('"', text, "\" names no kernel; write a plugin such as cpu, cpu/avx2 or opencl, and for one of its ",
           "alternatives add :1 to :", kMostKernelVariants);
  }
  return pin;
}

std::string to_string(const KernelPin& pin) {
  return pin.variant == 0 ? pin.plugin : concatenate(pin.plugin, ':', pin.variant);
}

}  // namespace layerscope
