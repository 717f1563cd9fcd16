#pragma once

#include "engine/graph/model.h"
#include "engine/graph/progress.h"
#include "engine/quantize/edge_formats.h"

/// Recipes that round one thing and leave the rest as the file has it, to measure what that costs alone.
namespace layerscope {

/// The layer's weights as `recipe` rounds them.
Recipe weights_probe(const Graph& graph, const Recipe& recipe, int layer);

Recipe tensor_probe(ValueId value, Format format);

/// Whether the layer hands on its input's codes, so that its output is not rounded again.
bool passes_codes_on(const Graph& graph, const EdgeFormats& formats, int layer);

/// Up to `count` of the samples. At least half are left to fit on.
Samples probing_samples(const Samples& samples, size_t count);

/// The recipe with each layer's weights fitted on its own to a few of the calibration's samples, other than `probed`.
/// One that keeps no samples stays as it is.
Recipe with_weights_fitted_alone(const std::shared_ptr<const Model>& model, Recipe recipe, const Samples& probed,
                                 int threads, const Progress& progress);

}  // namespace layerscope
