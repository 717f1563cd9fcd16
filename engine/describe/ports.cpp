#include "engine/describe/ports.h"

#include <algorithm>

namespace layerscope::describe {
namespace {

Shape written_shape(const Fields& port, int64_t batch) {
  if (!port.at("shape").is_array()) refuse("\"shape\" must be a list such as [\"batch\", 3, 224, 224]");
  Shape shape;
  for (const Json& size : port.at("shape")) shape.push_back(size == "batch" ? batch : as_integer(size, "shape"));
  return shape;
}

DataType written_type(const Fields& port) {
  using enum DataType;
  return port.choice<DataType>("type", {{"float32", Float32},
                                        {"float64", Float64},
                                        {"float16", Float16},
                                        {"int8", Int8},
                                        {"int16", Int16},
                                        {"int32", Int32},
                                        {"int64", Int64},
                                        {"uint8", UInt8},
                                        {"uint16", UInt16},
                                        {"uint32", UInt32},
                                        {"uint64", UInt64},
                                        {"bool", Bool}});
}

/// Returns whether the input follows the binding's batch.
bool open_input(Workshop& workshop, const std::string& name, const Json& given, const InputBinding& binding) {
  const Json object = given.is_array() ? Json{{"shape", given}} : given;
  const Fields port(object);
  port.allow_only("shape type");
  Shape shape = written_shape(port, binding.batch);
  const auto bound = binding.shapes.find(name);
  if (bound != binding.shapes.end()) {
    if (bound->second.size() != shape.size())
      refuse("it has ", shape.size(), " axes, so it cannot take the shape ", to_string(bound->second));
    shape = bound->second;
  }
  workshop.name_value(name, workshop.graph.add_input(name, shape, written_type(port)));
  return bound == binding.shapes.end() && !shape.empty() && port.at("shape")[0] == "batch";
}

template <typename Action>
void for_each_port(const Fields& top, const std::string& key, const char* what, const Action& action) {
  for (const auto& [name, port] : top.object(key).items()) {
    try {
      action(name, port);
    } catch (const Error& error) {
      refuse(what, " \"", name, "\": ", error.what());
    }
  }
}

}  // namespace

bool open_ports(Workshop& workshop, const Fields& top, const InputBinding& binding) {
  Graph& graph = workshop.graph;
  if (top.object("inputs").empty())
    refuse("\"inputs\" must name an input, as in {\"image\": [\"batch\", 3, 224, 224]}");
  bool free_batch = false;
  for_each_port(top, "inputs", "Input", [&](const std::string& name, const Json& port) {
    free_batch = open_input(workshop, name, port, binding) || free_batch;
  });
  for (const auto& [name, shape] : binding.shapes) {
    if (!top.object("inputs").contains(name))
      refuse("there is no input \"", name, "\"; the inputs are ", listed(keys_of(workshop.named_values)));
  }
  const Shape first = graph.shape(graph.inputs.front().value);
  for_each_port(top, "states", "State", [&](const std::string& name, const Json& given) {
    const Fields state(given);
    state.allow_only("shape next");
    workshop.name_value(name,
                        graph.add_value(written_shape(state, free_batch || first.empty() ? binding.batch : first[0])));
  });
  return free_batch;
}

void close_ports(Workshop& workshop, const Fields& top, ValueId last) {
  Graph& graph = workshop.graph;
  for (const Json& output : top.list("outputs")) {
    const std::string name = as_text(output, "outputs");
    graph.outputs.push_back({name, workshop.find_value("", name)});
  }
  if (graph.outputs.empty()) graph.outputs.push_back({"output", last});
  for_each_port(top, "states", "State", [&](const std::string& name, const Json& given) {
    const State state{workshop.find_value("", name), workshop.find_value("", Fields(given).text("next"))};
    if (graph.shape(state.next) != graph.shape(state.previous)) {
      refuse("it has shape ", to_string(graph.shape(state.previous)), ", but its next value ",
             to_string(graph.shape(state.next)));
    }
    graph.states.push_back(state);
  });
}

}  // namespace layerscope::describe
