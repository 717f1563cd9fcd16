#pragma once

#include <filesystem>
#include <string>

#include "engine/quantize/calibration.h"

/// The safetensors file in which a recipe keeps its ranges, and the hashes that tie the two to a model.
namespace layerscope {

/// Of the weights alone, so it is the same at every batch and input size.
std::string weights_hash(const Graph& graph);

std::string ranges_hash(const Calibration& calibration);

void write_ranges(const std::filesystem::path& path, const Calibration& calibration);

/// Fills in the statistics only. Check them with ranges_hash().
Calibration read_ranges(const std::filesystem::path& path);

}  // namespace layerscope
