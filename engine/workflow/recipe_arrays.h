#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "engine/quantize/recipe.h"

/// The safetensors file in which a recipe keeps its ranges and fitted weights, and the hashes that tie the two to a
/// model.
namespace layerscope {

using NamedTensors = std::map<std::string, Tensor>;

/// Of the weights alone, so it is the same at every batch and input size.
std::string weights_hash(const Graph& graph);

std::string arrays_hash(const NamedTensors& arrays);

/// The recipe has a calibration.
NamedTensors arrays_of(const Recipe& recipe);

/// Fills in the statistics and the fitted weights. Refuses arrays that do not suit the graph.
void restore_arrays(const NamedTensors& arrays, const Graph& graph, Calibration& calibration, Recipe& recipe);

void write_arrays(const std::filesystem::path& path, const NamedTensors& arrays);
NamedTensors read_arrays(const std::filesystem::path& path);

}  // namespace layerscope
