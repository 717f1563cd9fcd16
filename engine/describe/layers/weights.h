#pragma once

#include <string>
#include <vector>

#include "engine/describe/layer_builder.h"

namespace layerscope::describe {

/// In the shape of the weights that a layer asks for: the array decides this size.
inline constexpr int64_t kAnySize = -1;

/// The layer's "outputs", which only a network with weights may leave out.
int64_t outputs_of(const LayerBuilder& layer);

/// Whether the layer's "layout" puts the output channel last, as Keras and plain NumPy code do.
bool outputs_come_last(const LayerBuilder& layer);

/// An array that has `shape` once its axes are taken in `order`. A network without weights draws one that suits
/// products with `input`.
Tensor weight_array(const LayerBuilder& layer, const std::string& array, const Shape& shape,
                    const std::vector<int>& order, ValueId input);

/// The matrix [rows, features] for operands that are joined along their last axis. `key` names one array for all, or
/// lists one for each operand; without it the array is "layer.suffix". The rows are those of `gates` gates.
Tensor weight_matrix(const LayerBuilder& layer, const std::string& key, const std::string& suffix,
                     const std::vector<ValueId>& operands, int64_t rows, int64_t gates = 1);

/// The operands as one, joined along their last axis.
ValueId join_features(const LayerBuilder& layer, const std::vector<ValueId>& operands);

}  // namespace layerscope::describe
