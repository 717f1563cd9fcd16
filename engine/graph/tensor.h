#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/include/layerscope/tensor.h"

namespace layerscope {

inline constexpr int kMaxRank = 8;
inline constexpr int64_t kMaxElements = int64_t{1} << 30;

/// The product of the dimensions. Refuses negative dimensions and more than kMaxElements.
int64_t element_count(std::span<const int64_t> shape);

/// The shape that both broadcast to under NumPy's rules. Refuses shapes that do not.
Shape broadcast(const Shape& left, const Shape& right);

/// "1×3×224×224", or "scalar".
std::string to_string(const Shape& shape);

/// The element type that a file declares. The engine itself computes on real numbers in a Format.
enum class DataType {
  Float32,
  Float64,
  Float16,
  BFloat16,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Bool
};

}  // namespace layerscope
