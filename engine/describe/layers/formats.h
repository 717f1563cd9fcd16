#pragma once

#include "engine/describe/layer_builder.h"

namespace layerscope::describe {

/// Rounds a value to the layer's "format".
ValueId add_conversion(const LayerBuilder& layer, ValueId value);

/// Puts weights, output channel first, on the grid of the layer's "weight_format" if it has one.
op::Weights formatted_weights(const LayerBuilder& layer, Tensor weights);

/// Whether the layer's arrays hold one bit for each weight.
bool stores_bits(const LayerBuilder& layer);

}  // namespace layerscope::describe
