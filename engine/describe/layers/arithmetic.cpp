#include "engine/describe/layers/catalog.h"

namespace layerscope::describe {
namespace {

ValueId build_elementwise(const LayerBuilder& layer, const std::string& name, op::Elementwise::Kind kind) {
  const std::vector<ValueId>& operands = layer.operands();
  if (operands.size() < 2) refuse("it needs a second operand: give \"with\" a name or a number");
  ValueId value = operands.front();
  for (size_t index = 1; index < operands.size(); ++index)
    value = layer.add(name, op::Elementwise{kind}, {value, operands[index]});
  return value;
}

ValueId build_constant(const LayerBuilder& layer) {
  const Shape shape = layer.integers("shape");
  if (layer.has("shape"))
    return layer.graph().add_constant({shape, layer.vector("value", "weight", element_count(shape), 0)});
  if (layer.has("value") && !layer.at("value").is_string()) {
    const std::vector<float> values = layer.numbers("value");
    return layer.graph().add_constant({{std::ssize(values)}, values});
  }
  if (!layer.has_weights()) refuse("\"shape\" is missing");
  return layer.graph().add_constant(layer.workshop().files.read(layer.array_name("value", "weight")));
}

}  // namespace

void add_arithmetic_layers(LayerKinds& kinds) {
  using enum op::Elementwise::Kind;
  const std::map<std::string, op::Elementwise::Kind> operations{{"add", Add},
                                                                {"subtract", Subtract},
                                                                {"multiply", Multiply},
                                                                {"divide", Divide},
                                                                {"min", Min},
                                                                {"max", Max},
                                                                {"power", Power},
                                                                {"and", And},
                                                                {"or", Or},
                                                                {"xor", Xor},
                                                                {"equal", Equal},
                                                                {"less", Less},
                                                                {"less_or_equal", LessOrEqual}};
  for (const auto& entry : operations) {
    kinds[entry.first] = {
        "", [entry](const LayerBuilder& layer) { return build_elementwise(layer, entry.first, entry.second); }, true};
  }
  kinds["constant"] = {"value shape", build_constant};
  kinds["identity"] = {"", [](const LayerBuilder& layer) { return layer.input(); }};
}

}  // namespace layerscope::describe
