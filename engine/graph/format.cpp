#include "engine/graph/format.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace layerscope {

Format Format::integer(int32_t lowest, int32_t highest, std::vector<float> scales, std::vector<int32_t> zeros,
                       int axis) {
  const auto bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(int64_t{highest} - lowest)));
  const int used_axis = scales.size() > 1 ? axis : 0;
  return {Encoding::Integer, bits, lowest, highest, used_axis, std::move(scales), std::move(zeros)};
}

Format Format::sign(std::vector<float> scales, int axis) {
  std::vector<int32_t> zeros(scales.size(), 0);
  const int used_axis = scales.size() > 1 ? axis : 0;
  return {Encoding::Sign, 1, -1, 1, used_axis, std::move(scales), std::move(zeros)};
}

int32_t Format::code_of(float real, int64_t channel) const {
  const float steps = real / scale(channel);
  if (encoding == Encoding::Sign) return steps >= 0 ? 1 : -1;
  const double code = static_cast<double>(std::nearbyint(steps)) + zero(channel);
  return code > lowest ? static_cast<int32_t>(std::min<double>(code, highest)) : lowest;
}

std::string to_string(const Format& format) {
  switch (format.encoding) {
    case Encoding::Float32:
      return "fp32";
    case Encoding::BFloat16:
      return "bf16";
    case Encoding::Float16:
      return "fp16";
    default:
      return format.bits == 1 ? "1 bit" : "int" + std::to_string(format.bits);
  }
}

}  // namespace layerscope
