#include "engine/describe/layers/catalog.h"

#include "engine/describe/layers/activations.h"
#include "engine/describe/layers/formats.h"

namespace layerscope::describe {

const LayerKinds& layer_kinds() {
  static const LayerKinds kinds = [] {
    LayerKinds all;
    for (const auto add : {add_product_layers, add_recurrent_layers, add_pooling_layers, add_arithmetic_layers,
                           add_activation_layers, add_normalization_layers, add_movement_layers, add_custom_layers}) {
      add(all);
    }
    return all;
  }();
  return kinds;
}

ValueId build_layer(const LayerKind& kind, const LayerBuilder& layer) {
  if (!kind.several_operands && layer.operands().size() > 1)
    refuse("it takes one input, not ", layer.operands().size());
  ValueId value = kind.build(layer);
  if (layer.has("batch_norm")) {
    const Json options = {{"type", "batch_norm"}, {"name", layer.text("batch_norm")}};
    const LayerBuilder norm(layer.workshop(), options, layer.prefix(), {value});
    value = layer_kinds().at("batch_norm").build(norm);
    layer.workshop().name_value(norm.name(), value);
  }
  if (layer.has("activation") && !kind.own_activation) {
    const NamedActivation after = read_activation(layer.at("activation"));
    if (after.function.kind != Activation::Kind::None)
      value = layer.add_step(after.name, op::Activate{after.function}, {value});
  }
  return layer.has("format") ? add_conversion(layer, value) : value;
}

}  // namespace layerscope::describe
