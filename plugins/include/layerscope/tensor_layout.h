#pragma once

#include <layerscope/plugin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

/// Where a tensor's elements lie in memory, and what one of them means.
namespace layerscope::kit {

using Strides = std::array<int64_t, LS_MAX_RANK>;

/// The product of the sizes of axes first…end − 1.
inline int64_t size_of_axes(const ls_tensor& tensor, int first, int end) {
  int64_t count = 1;
  for (int axis = first; axis < end; ++axis) count *= tensor.shape[axis];
  return count;
}

inline int64_t element_count(const ls_tensor& tensor) { return size_of_axes(tensor, 0, tensor.rank); }

/// The axis at `depth` in memory order, where 0 is the outermost.
inline int axis_at_depth(const ls_tensor& tensor, int depth) {
  if (tensor.layout == LS_PLAIN || depth == 0) return depth;
  return depth == tensor.rank - 1 ? 1 : depth + 1;
}

inline int innermost_axis(const ls_tensor& tensor) { return axis_at_depth(tensor, tensor.rank - 1); }

inline bool has_codes(const ls_format& format) {
  return format.element == LS_U8 || format.element == LS_I16 || format.element == LS_BIT;
}

/// Whether the codes are −1 and +1.
inline bool is_sign(const ls_format& format) { return format.element == LS_BIT && format.lowest < 0; }

inline bool is_per_channel(const ls_format& format) { return has_codes(format) && format.count > 1; }

inline int element_bits(ls_element element) {
  if (element == LS_BIT) return 1;
  if (element == LS_U8) return 8;
  return element == LS_F32 ? 32 : 16;
}

/// A row is one run along the innermost axis.
inline int64_t row_length(const ls_tensor& tensor) { return tensor.shape[innermost_axis(tensor)]; }

inline int64_t row_count(const ls_tensor& tensor) {
  const int inner = innermost_axis(tensor);
  return size_of_axes(tensor, 0, inner) * size_of_axes(tensor, inner + 1, tensor.rank);
}

/// Elements from one row to the next: the row's length, which for LS_BIT is filled to whole words.
inline int64_t row_pitch(const ls_tensor& tensor) {
  return tensor.format.element == LS_BIT ? (row_length(tensor) + 31) / 32 * 32 : row_length(tensor);
}

inline int64_t row_bytes(const ls_tensor& tensor) {
  return row_pitch(tensor) * element_bits(tensor.format.element) / 8;
}

/// Without LS_SLACK.
inline int64_t byte_size(const ls_tensor& tensor) { return row_count(tensor) * row_bytes(tensor); }

/// For each axis, in elements; for LS_BIT that is in bits, the filling of rows included.
inline Strides strides(const ls_tensor& tensor) {
  Strides result{};
  result[innermost_axis(tensor)] = 1;
  int64_t step = row_pitch(tensor);
  for (int depth = tensor.rank - 2; depth >= 0; --depth) {
    const int axis = axis_at_depth(tensor, depth);
    result[axis] = step;
    step *= tensor.shape[axis];
  }
  return result;
}

inline float bf16_to_float(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

inline uint16_t float_to_bf16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  if (std::isnan(value)) return static_cast<uint16_t>(bits >> 16 | 0x40);
  return static_cast<uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

inline float f16_to_float(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16;
  const uint32_t magnitude = bits & 0x7FFFU;
  if (magnitude < 0x400) {
    return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
  }
  const uint32_t exponent_step = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
  return std::bit_cast<float>(sign | ((magnitude << 13) + (exponent_step << 23)));
}

inline uint16_t float_to_f16(float value) {
  const uint32_t sign = std::bit_cast<uint32_t>(value) >> 16 & 0x8000;
  const float magnitude = std::abs(value);
  if (std::isnan(value)) return static_cast<uint16_t>(sign | 0x7E00);
  if (magnitude >= 65520.0F) return static_cast<uint16_t>(sign | 0x7C00);
  if (magnitude < 0x1p-14F) return static_cast<uint16_t>(sign | static_cast<uint32_t>(std::rint(magnitude * 0x1p24F)));
  const uint32_t bits = std::bit_cast<uint32_t>(magnitude) - ((127U - 15U) << 23);
  return static_cast<uint16_t>(sign | (bits + 0xFFF + (bits >> 13 & 1)) >> 13);
}

// Below, `channel` is the element's index along the format's axis, and `offset` counts as `strides` does.

inline float scale_of(const ls_format& format, int64_t channel) { return format.scale[format.count > 1 ? channel : 0]; }

inline int32_t zero_of(const ls_format& format, int64_t channel) {
  return format.element == LS_BIT ? 0 : format.zero[format.count > 1 ? channel : 0];
}

inline int32_t load_code(const ls_format& format, const void* data, int64_t offset) {
  if (format.element == LS_U8) return static_cast<const uint8_t*>(data)[offset];
  if (format.element == LS_I16) return static_cast<const int16_t*>(data)[offset];
  return (static_cast<const uint8_t*>(data)[offset / 8] >> offset % 8 & 1) != 0 ? 1 : format.lowest;
}

/// For LS_BIT this rewrites a byte, so a row belongs to one thread, which also clears its filling.
inline void store_code(const ls_format& format, void* data, int64_t offset, int32_t code) {
  if (format.element == LS_U8) {
    static_cast<uint8_t*>(data)[offset] = static_cast<uint8_t>(code);
  } else if (format.element == LS_I16) {
    static_cast<int16_t*>(data)[offset] = static_cast<int16_t>(code);
  } else {
    uint8_t& byte = static_cast<uint8_t*>(data)[offset / 8];
    const unsigned mask = 1U << offset % 8;
    byte = static_cast<uint8_t>(code == 1 ? byte | mask : byte & ~mask);
  }
}

inline float load_float(ls_element element, const void* data, int64_t offset) {
  if (element == LS_F32) return static_cast<const float*>(data)[offset];
  const uint16_t bits = static_cast<const uint16_t*>(data)[offset];
  return element == LS_BF16 ? bf16_to_float(bits) : f16_to_float(bits);
}

inline void store_float(ls_element element, void* data, int64_t offset, float value) {
  if (element == LS_F32) {
    static_cast<float*>(data)[offset] = value;
  } else {
    static_cast<uint16_t*>(data)[offset] = element == LS_BF16 ? float_to_bf16(value) : float_to_f16(value);
  }
}

/// LS_CONVERT divides by the scale; every other operation multiplies by its reciprocal.
enum class Scaling { Multiply, Divide };

inline int32_t code_of(const ls_format& format, int64_t channel, float value, Scaling scaling = Scaling::Multiply) {
  if (is_sign(format)) return value >= 0 ? 1 : -1;
  const float scale = scale_of(format, channel);
  const int32_t zero = zero_of(format, channel);
  const float steps = scaling == Scaling::Divide ? value / scale : value * (1.0F / scale);
  if (!(steps > static_cast<float>(format.lowest - zero))) return format.lowest;
  return static_cast<int32_t>(std::rint(std::min(steps, static_cast<float>(format.highest - zero)))) + zero;
}

inline float value_of(const ls_format& format, int64_t channel, int32_t code) {
  return static_cast<float>(code - zero_of(format, channel)) * scale_of(format, channel);
}

inline float decode(const ls_format& format, const void* data, int64_t offset, int64_t channel) {
  return has_codes(format) ? value_of(format, channel, load_code(format, data, offset))
                           : load_float(format.element, data, offset);
}

inline void encode(const ls_format& format, void* data, int64_t offset, int64_t channel, float value,
                   Scaling scaling = Scaling::Multiply) {
  if (has_codes(format)) {
    store_code(format, data, offset, code_of(format, channel, value, scaling));
  } else {
    store_float(format.element, data, offset, value);
  }
}

}  // namespace layerscope::kit
