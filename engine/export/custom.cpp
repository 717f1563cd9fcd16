#include "engine/export/layer_context.h"
#include "engine/graph/custom_operation.h"
#include "engine/graph/error.h"

namespace layerscope::onnx_export {
namespace {

AttributeValue value_in_file(const ls_attribute& attribute) {
  const std::span numbers(attribute.numbers, attribute.count);
  if (attribute.type == LS_TEXT) return std::string(attribute.text);
  if (attribute.type == LS_INTEGER) return static_cast<int64_t>(numbers[0]);
  if (attribute.type == LS_REAL) return static_cast<float>(numbers[0]);
  if (attribute.type == LS_INTEGERS) return Integers(numbers.begin(), numbers.end());
  return std::vector<float>(numbers.begin(), numbers.end());
}

}  // namespace

std::vector<Name> write_custom(const LayerContext& layer, const op::Custom& custom) {
  const ls_custom described = custom.operation->described();
  Attributes attributes;
  for (const ls_attribute& attribute : std::span(described.attributes, described.attribute_count)) {
    attributes[attribute.name] = value_in_file(attribute);
  }
  std::vector<Name> inputs;
  std::vector<Shape> shapes;
  for (const Input& input : layer.inputs) {
    inputs.push_back(input.real);
    shapes.push_back(input.shape);
  }
  const size_t outputs = custom.operation->outline(shapes).outputs.size();
  layer.graph.note(concatenate("Another engine needs its own implementation of ", described.name, '.'));
  std::vector<Name> results{layer.graph.main_node(described.name, inputs, attributes)};
  while (results.size() < outputs) results.push_back(layer.graph.add_output());
  return results;
}

}  // namespace layerscope::onnx_export
