#pragma once

#include <cstdint>
#include <string_view>

#include "engine/graph/tensor.h"

namespace layerscope::onnx_import {

/// With the numbers that ONNX gives them.
enum class ElementType {
  Float32 = 1,
  UInt8 = 2,
  Int8 = 3,
  UInt16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  Bool = 9,
  Float16 = 10,
  Float64 = 11,
  UInt32 = 12,
  UInt64 = 13,
  BFloat16 = 16,
  UInt4 = 21,
  Int4 = 22,
  UInt2 = 25,
  Int2 = 26,
};

struct TypeTraits {
  ElementType type;
  std::string_view name;
  DataType port_type;
  int bits;  ///< as stored in a file
  int64_t lowest = 0;
  int64_t highest = 0;  ///< 0 for floating-point types
};

/// Refuses, by name, strings, complex numbers and floats of fewer than 16 bits.
ElementType element_type(int64_t code);

const TypeTraits& traits_of(ElementType type);

/// True for Bool too.
inline bool is_integer(ElementType type) { return traits_of(type).highest != 0; }

/// What is left of `value` in an integer type: its low bits, or its truth.
int64_t wrap(int64_t value, const TypeTraits& traits);

}  // namespace layerscope::onnx_import
