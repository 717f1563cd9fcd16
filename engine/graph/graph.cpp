#include "engine/graph/graph.h"

#include "engine/graph/error.h"
#include "engine/graph/shape_rules.h"

namespace layerscope {

ValueId Graph::add_value(Shape shape) {
  if (shape.size() > kMaxRank) refuse("The shape ", to_string(shape), " is past the limit of ", kMaxRank, " axes");
  if (element_count(shape) == 0) refuse("A tensor of shape ", to_string(shape), " is empty");
  values.push_back({.shape = std::move(shape)});
  return static_cast<ValueId>(values.size() - 1);
}

ValueId Graph::add_input(std::string name, Shape shape, DataType type) {
  const ValueId value = add_value(std::move(shape));
  inputs.push_back({std::move(name), value, type});
  return value;
}

ValueId Graph::add_constant(Tensor tensor) {
  const ValueId value = add_value(tensor.shape);
  values[value].constant = std::make_shared<const Tensor>(std::move(tensor));
  return value;
}

ValueId Graph::add_layer(const std::string& name, std::string kind, Operation operation,
                         std::vector<ValueId> operands) {
  std::vector<Shape> operand_shapes;
  operand_shapes.reserve(operands.size());
  for (const ValueId operand : operands) operand_shapes.push_back(shape(operand));

  std::vector<ValueId> results;
  try {
    for (Shape& result : output_shapes(operation, operand_shapes)) results.push_back(add_value(std::move(result)));
  } catch (const Error& error) {
    refuse("Layer \"", name, "\" (", kind, "): ", error.what());
  }
  layers.push_back({unique_name(name), std::move(kind), {name}, std::move(operation), std::move(operands), results});
  return results.front();
}

std::string Graph::unique_name(const std::string& name) {
  std::string candidate = name;
  while (!name_counts_.try_emplace(candidate, 1).second) candidate = concatenate(name, '_', ++name_counts_[name]);
  return candidate;
}

std::vector<std::vector<int>> Graph::consumers() const {
  std::vector<std::vector<int>> readers(values.size());
  for (int index = 0; index < std::ssize(layers); ++index) {
    for (const ValueId input : layers[index].inputs) readers[input].push_back(index);
  }
  return readers;
}

std::vector<int> Graph::producers() const {
  std::vector<int> writers(values.size(), -1);
  for (int index = 0; index < std::ssize(layers); ++index) {
    for (const ValueId output : layers[index].outputs) writers[output] = index;
  }
  return writers;
}

std::vector<bool> Graph::leaves() const {
  std::vector<bool> leaving(values.size());
  for (const Port& output : outputs) leaving[output.value] = true;
  for (const State& state : states) leaving[state.next] = true;
  return leaving;
}

}  // namespace layerscope
