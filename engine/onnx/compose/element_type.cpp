#include "engine/onnx/compose/element_type.h"

#include <algorithm>
#include <array>
#include <map>

#include "engine/graph/error.h"

namespace layerscope::onnx_import {
namespace {

constexpr auto kTypes = std::to_array<TypeTraits>({
    {ElementType::Float32, "float32", DataType::Float32, 32},
    {ElementType::Float64, "float64", DataType::Float64, 64},
    {ElementType::Float16, "float16", DataType::Float16, 16},
    {ElementType::BFloat16, "bfloat16", DataType::BFloat16, 16},
    {ElementType::Bool, "bool", DataType::Bool, 8, 0, 1},
    {ElementType::Int2, "int2", DataType::Int8, 2, -2, 1},
    {ElementType::Int4, "int4", DataType::Int8, 4, -8, 7},
    {ElementType::Int8, "int8", DataType::Int8, 8, INT8_MIN, INT8_MAX},
    {ElementType::Int16, "int16", DataType::Int16, 16, INT16_MIN, INT16_MAX},
    {ElementType::Int32, "int32", DataType::Int32, 32, INT32_MIN, INT32_MAX},
    {ElementType::Int64, "int64", DataType::Int64, 64, INT64_MIN, INT64_MAX},
    {ElementType::UInt2, "uint2", DataType::UInt8, 2, 0, 3},
    {ElementType::UInt4, "uint4", DataType::UInt8, 4, 0, 15},
    {ElementType::UInt8, "uint8", DataType::UInt8, 8, 0, UINT8_MAX},
    {ElementType::UInt16, "uint16", DataType::UInt16, 16, 0, UINT16_MAX},
    {ElementType::UInt32, "uint32", DataType::UInt32, 32, 0, UINT32_MAX},
    {ElementType::UInt64, "uint64", DataType::UInt64, 64, 0, INT64_MAX},
});

}  // namespace

ElementType element_type(int64_t code) {
  for (const TypeTraits& traits : kTypes) {
    if (static_cast<int64_t>(traits.type) == code) return traits.type;
  }
  const std::map<int64_t, const char*> names{{8, "string"},  {14, "complex64"}, {15, "complex128"},
                                             {17, "float8"}, {18, "float8"},    {19, "float8"},
                                             {20, "float8"}, {23, "float4"},    {24, "float8"}};
  refuse("tensors of type ", names.contains(code) ? names.at(code) : std::to_string(code), " are not supported");
}

const TypeTraits& traits_of(ElementType type) { return *std::ranges::find(kTypes, type, &TypeTraits::type); }

int64_t wrap(int64_t value, const TypeTraits& traits) {
  if (traits.type == ElementType::Bool) return value != 0 ? 1 : 0;
  const int unused = 64 - traits.bits;
  const uint64_t top = static_cast<uint64_t>(value) << unused;
  return traits.lowest < 0 ? static_cast<int64_t>(top) >> unused : static_cast<int64_t>(top >> unused);
}

}  // namespace layerscope::onnx_import
