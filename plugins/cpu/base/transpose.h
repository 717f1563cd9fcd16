#pragma once

#include <cstdint>

namespace layerscope::cpu {

/// Writes `rows[r][c]` to `to[c * to_stride + r]`, and nothing else.
void transpose(const float* const* rows, int64_t row_count, int64_t column_count, float* to, int64_t to_stride);
void transpose(const uint8_t* const* rows, int64_t row_count, int64_t column_count, uint8_t* to, int64_t to_stride);
void transpose(const uint16_t* const* rows, int64_t row_count, int64_t column_count, uint16_t* to, int64_t to_stride);

}  // namespace layerscope::cpu
