#pragma once

#include <optional>

#include "engine/quantize/recipe.h"
#include "engine/runtime/device.h"

/// This machine's memory of where a device measured faster than the processor. An entry holds for one network's layers,
/// shapes and precisions and for one number of threads. Without an entry no driver is started.
namespace layerscope {

/// Empty also if the device is gone, or its driver has changed since.
std::optional<Plugin> recorded_device(const Graph& graph, const Recipe& recipe, int threads);

/// Null records that the processor is faster.
void record_device(const Graph& graph, const Recipe& recipe, int threads, const Device* faster);

}  // namespace layerscope
