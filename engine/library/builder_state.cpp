#include "engine/library/builder_state.h"

#include "engine/graph/error.h"

namespace layerscope {

ValueId Builder::State::find(const std::string& name) const {
  if (graph.inputs.empty()) refuse("A network starts with an input");
  const auto found = named.find(name);
  if (found == named.end()) refuse("No input, constant or earlier layer is named \"", name, '"');
  return found->second;
}

void Builder::State::require_new(const std::string& name) const {
  if (name.empty()) refuse("Every input, constant and layer needs a name");
  if (named.contains(name)) refuse("The name \"", name, "\" is given twice");
}

void Builder::State::add(const std::string& name, const std::string& kind, Operation operation,
                         const std::vector<std::string>& others) {
  require_new(name);
  std::vector<ValueId> operands{find(current)};
  for (const std::string& other : others) operands.push_back(find(other));
  named[name] = graph.add_layer(name, kind, std::move(operation), std::move(operands));
  const std::vector<ValueId>& outputs = graph.layers.back().outputs;
  for (size_t index = 1; index < outputs.size(); ++index) named.emplace(concatenate(name, ':', index), outputs[index]);
  if (precision != Precision()) recipe.layers[name] = precision;
  current = name;
}

Model Builder::State::model() const {
  if (graph.layers.empty()) refuse("The network has no layers");
  Model built{.name = "The network", .graph = graph};
  if (graph.outputs.empty()) built.graph.outputs.push_back({graph.layers.back().name, graph.layers.back().outputs[0]});
  return built;
}

void require_filled(const Tensor& tensor, const std::string& what) {
  if (std::ssize(tensor.values) == element_count(tensor.shape)) return;
  refuse(what, " has ", tensor.values.size(), " values, and its shape (", to_string(tensor.shape), ") needs ",
         element_count(tensor.shape));
}

}  // namespace layerscope
