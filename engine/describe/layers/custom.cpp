#include "engine/describe/layers/catalog.h"
#include "engine/runtime/custom_operations.h"

namespace layerscope::describe {
namespace {

CustomAttributes read_attributes(const Json& object) {
  const Fields fields(object);
  CustomAttributes attributes;
  for (const auto& [name, value] : object.items()) {
    if (value.is_null()) continue;
    CustomAttribute& attribute = attributes[name];
    if (value.is_string()) {
      attribute.text = fields.text(name);
    } else if (value.is_boolean()) {
      attribute.numbers = {fields.flag(name) ? 1.0 : 0.0};
    } else {
      for (const Json& number : fields.list(name)) attribute.numbers.push_back(as_number(number, name));
    }
  }
  return attributes;
}

ValueId build_custom(const LayerBuilder& layer) {
  const op::Custom custom = custom_operation(layer.text("operation"), read_attributes(layer.object("attributes")));
  std::vector<ValueId> inputs = layer.operands();
  for (const Json& array : layer.list("constants")) {
    if (!layer.has_weights()) refuse("it has \"constants\", but the description names no \"weights\" that hold them");
    inputs.push_back(layer.graph().add_constant(layer.workshop().files.read(layer.resolve_array(array, "constants"))));
  }
  layer.add(custom.operation->kind(), custom, inputs);
  const std::vector<ValueId> outputs = layer.graph().layers.back().outputs;
  for (size_t index = 1; index < outputs.size(); ++index) layer.publish(std::to_string(index), outputs[index]);
  return outputs.front();
}

}  // namespace

void add_custom_layers(LayerKinds& kinds) { kinds["custom"] = {"operation attributes constants", build_custom, true}; }

}  // namespace layerscope::describe
