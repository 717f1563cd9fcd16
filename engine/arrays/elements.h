#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/tensor.h"

namespace layerscope {

struct ElementType {
  DataType type;
  size_t bytes;
  std::string_view numpy;  ///< without the byte order; empty where NumPy has no such type
  std::string_view safetensors;
};

/// The first row whose `column` holds `name`, or null.
const ElementType* find_element_type(std::string_view ElementType::*column, std::string_view name);
const ElementType& element_type(DataType type);

/// Little-endian elements to real numbers, and back. Integers round to nearest and saturate.
std::vector<float> decode_elements(std::string_view bytes, DataType type);
std::string encode_elements(std::span<const float> values, DataType type);

}  // namespace layerscope
