#pragma once

#include <functional>
#include <map>
#include <string>

#include "engine/describe/layer_builder.h"

namespace layerscope::describe {

struct LayerKind {
  std::string keys;  ///< its own options, separated by spaces
  std::function<ValueId(const LayerBuilder&)> build;
  bool several_operands = false;
  bool own_activation = false;  ///< "activation" is part of it, not a step after it
};

using LayerKinds = std::map<std::string, LayerKind>;

void add_product_layers(LayerKinds& kinds);
void add_recurrent_layers(LayerKinds& kinds);
void add_pooling_layers(LayerKinds& kinds);
void add_arithmetic_layers(LayerKinds& kinds);
void add_activation_layers(LayerKinds& kinds);
void add_normalization_layers(LayerKinds& kinds);
void add_movement_layers(LayerKinds& kinds);
void add_custom_layers(LayerKinds& kinds);

/// By the "type" that descriptions give.
const LayerKinds& layer_kinds();

/// Adds a layer, and then the batch norm, activation and format that it asks for.
ValueId build_layer(const LayerKind& kind, const LayerBuilder& layer);

}  // namespace layerscope::describe
