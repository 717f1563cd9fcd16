#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/graph/model.h"

/// What models are fed: pictures, arrays that hold several batches, or noise.
namespace layerscope {

/// How the model takes pictures; nothing if it has several inputs or its input is not shaped like one.
std::optional<ImageInput> picture_input(const Model& model);

/// The same, refusing a model that takes no pictures.
ImageInput require_picture_input(const Model& model);

/// The length of the first input's batch axis; 1 if it has none.
int64_t batch_size(const Model& model);

/// The runs that arrays of these shapes, one for each input, make. An array has its input's shape, that shape without a
/// leading 1, or several of that shape joined along the first axis. Anything else is refused.
int64_t run_count(const Graph& graph, const std::vector<Tensor>& inputs);

/// Copies the part of `array` that feeds run number `run`.
void copy_run(const Tensor& array, int64_t run, std::span<float> input);

/// Standard normal noise; zeros and ones for an input of integers, which may be indices or masks.
void fill_with_noise(DataType type, std::span<float> input, uint32_t seed);

}  // namespace layerscope
