#include "engine/library/single_layer.h"

#include "engine/quantize/edge_formats.h"

namespace layerscope::library {

std::shared_ptr<const Plan> plan_single_layer(const Model& model, const Recipe& recipe, size_t index,
                                              const std::vector<std::string>& names, const EngineOptions& engine) {
  const EdgeFormats whole = assign_formats(model.graph, recipe);
  EdgeFormats formats{.layers = {whole.layers[index]}};
  auto alone = std::make_shared<Model>(Model{.name = model.name});
  Graph& graph = alone->graph;
  Layer& layer = graph.layers.emplace_back(model.graph.layers[index]);
  const auto copy_value = [&](ValueId& value, std::vector<Port>& ports, bool is_input) {
    const Value& original = graph.values.emplace_back(model.graph.values[value]);
    const auto copy = static_cast<ValueId>(graph.values.size() - 1);
    if (!original.constant) ports.push_back({names[value], copy});
    formats.stored.push_back(is_input && !original.constant ? Format() : whole.stored[value]);
    value = copy;
  };
  for (ValueId& input : layer.inputs) copy_value(input, graph.inputs, true);
  for (ValueId& output : layer.outputs) copy_value(output, graph.outputs, false);
  return Planner(alone, engine).plan_with_formats(recipe, formats, PlanPurpose::TimeEachLayer);
}

}  // namespace layerscope::library
