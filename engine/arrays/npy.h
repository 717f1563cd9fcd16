#pragma once

#include <filesystem>

#include "engine/graph/tensor.h"

namespace layerscope {

/// Reads a NumPy array of any real, integer or boolean type, in either byte order and either axis order.
Tensor read_npy(const std::filesystem::path& path);

/// Integer types round to nearest and saturate. NumPy has no bfloat16, so that type is written as float32.
void write_npy(const std::filesystem::path& path, const Tensor& tensor, DataType type = DataType::Float32);

}  // namespace layerscope
