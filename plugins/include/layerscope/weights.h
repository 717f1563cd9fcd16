#pragma once

#include <layerscope/plugin.h>
#include <layerscope/tensor_layout.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

/// Reading the packed matrix of an ls_weights.
namespace layerscope::kit {

inline bool has_codes(const ls_weights& weights) {
  return weights.encoding == LS_WEIGHTS_INTEGER || weights.encoding == LS_WEIGHTS_SIGN;
}

/// Without the 4 readable bytes that follow.
inline int64_t byte_size(const ls_weights& weights) { return (weights.rows * weights.columns * weights.bits + 7) / 8; }

namespace detail {

template <typename Stored, typename Value, typename Decode>
void unpack_whole_bytes(const ls_weights& weights, int64_t row, Value* values, Decode decode) {
  const Stored* stored = static_cast<const Stored*>(weights.data) + row * weights.columns;
  std::transform(stored, stored + weights.columns, values, decode);
}

/// `decode` gets each code in the top bits of an int32_t.
template <typename Value, typename Decode>
void unpack_bit_stream(const ls_weights& weights, int64_t row, Value* values, Decode decode) {
  const auto* bytes = static_cast<const uint8_t*>(weights.data);
  const int bits = weights.bits;
  const int64_t columns = weights.columns;
  auto position = static_cast<uint64_t>(row * columns * bits);
  for (int64_t column = 0; column < columns; ++column, position += bits) {
    uint32_t word = 0;
    std::memcpy(&word, bytes + position / 8, sizeof word);
    values[column] = decode(static_cast<int32_t>(word >> position % 8 << (32 - bits)));
  }
}

}  // namespace detail

/// Writes a row's `columns` weights as code − zero, or as ±1. `Value` must be wide enough for them.
template <typename Value>
void unpack_codes(const ls_weights& weights, int64_t row, Value* values) {
  const int32_t zero = weights.zero != nullptr ? weights.zero[row] : 0;
  const auto centre = [zero](int32_t code) { return static_cast<Value>(code - zero); };
  if (weights.encoding == LS_WEIGHTS_SIGN) {
    detail::unpack_bit_stream(weights, row, values, [](int32_t top) { return static_cast<Value>(top < 0 ? 1 : -1); });
  } else if (weights.bits == 8) {
    detail::unpack_whole_bytes<int8_t>(weights, row, values, centre);
  } else if (weights.bits == 16) {
    detail::unpack_whole_bytes<int16_t>(weights, row, values, centre);
  } else {
    const int shift = 32 - weights.bits;
    detail::unpack_bit_stream(weights, row, values, [=](int32_t top) { return centre(top >> shift); });
  }
}

/// Only for weights that have codes.
inline void unpack_row(const ls_weights& weights, int64_t row, int32_t* values) { unpack_codes(weights, row, values); }

/// For any weights; those with codes give code − zero, unscaled.
inline void unpack_row(const ls_weights& weights, int64_t row, float* values) {
  if (has_codes(weights)) {
    unpack_codes(weights, row, values);
  } else if (weights.encoding == LS_WEIGHTS_BF16) {
    detail::unpack_whole_bytes<uint16_t>(weights, row, values, [](uint16_t bits) { return bf16_to_float(bits); });
  } else if (weights.encoding == LS_WEIGHTS_F16) {
    detail::unpack_whole_bytes<uint16_t>(weights, row, values, [](uint16_t bits) { return f16_to_float(bits); });
  } else {
    std::copy_n(static_cast<const float*>(weights.data) + row * weights.columns, weights.columns, values);
  }
}

}  // namespace layerscope::kit
