#include "tests/simplify/equivalence.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/execute/executor.h"
#include "engine/graph/error.h"
#include "engine/graph/shape_rules.h"
#include "engine/plan/planner.h"
#include "engine/simplify/simplify.h"

namespace layerscope::testing {
namespace {

using Arrays = std::vector<std::vector<float>>;

/// Of the second run, so that carried state counts.
Arrays outputs_of(const Sketch& sketch, const Arrays& inputs) {
  Planner planner(sketch.model(), {.threads = 1, .plugin = "reference"});
  Executor executor(planner.plan());
  for (size_t index = 0; index < inputs.size(); ++index)
    std::ranges::copy(inputs[index], executor.input(index).begin());
  executor.run();
  executor.run();
  Arrays outputs;
  for (size_t index = 0; index < sketch.graph.outputs.size(); ++index) {
    outputs.emplace_back(executor.output(index).begin(), executor.output(index).end());
  }
  return outputs;
}

void check_same_outputs(const Arrays& before, const Arrays& after) {
  for (size_t output = 0; output < before.size(); ++output) {
    const auto [least, most] = std::ranges::minmax(before[output]);
    const float tolerance = 1e-4F * std::max({1.0F, -least, most});
    const auto close = [&](float old, float now) { return std::abs(old - now) <= tolerance; };
    if (!std::ranges::equal(before[output], after.at(output), close)) refuse("output ", output, " differs");
  }
}

std::vector<bool> needed_values(const Graph& graph) {
  std::vector<bool> needed = graph.leaves();
  for (auto layer = graph.layers.rbegin(); layer != graph.layers.rend(); ++layer) {
    if (!needed[layer->outputs[0]]) continue;
    for (const ValueId input : layer->inputs) needed[input] = true;
  }
  return needed;
}

std::set<std::string> needed_sources(const Graph& graph) {
  const std::vector<bool> needed = needed_values(graph);
  std::set<std::string> sources;
  for (const Layer& layer : graph.layers) {
    if (needed[layer.outputs[0]]) sources.insert(layer.sources.begin(), layer.sources.end());
  }
  return sources;
}

void check_structure(const Graph& graph) {
  std::vector<bool> ready(graph.values.size());
  for (size_t value = 0; value < ready.size(); ++value) ready[value] = graph.values[value].constant != nullptr;
  for (const Port& input : graph.inputs) ready[input.value] = true;
  for (const State& state : graph.states) ready[state.previous] = true;
  std::set<std::string> names;
  for (const Layer& layer : graph.layers) {
    std::vector<Shape> shapes;
    for (const ValueId input : layer.inputs) {
      if (!ready[input]) refuse(layer.name, " runs before its input is ready");
      shapes.push_back(graph.shape(input));
    }
    if (output_shapes(layer.operation, shapes)[0] != graph.shape(layer.outputs[0])) refuse(layer.name, " is misshapen");
    if (!names.insert(layer.name).second) refuse(layer.name, " occurs twice");
    ready[layer.outputs[0]] = true;
  }
  std::vector<bool> needed = needed_values(graph);
  for (const Port& input : graph.inputs) needed[input.value] = true;
  if (std::count(needed.begin(), needed.end(), false) > 0) refuse("an unused value remains");
}

}  // namespace

QString simplify_and_check(Sketch& sketch) {
  Arrays inputs;
  for (const Port& input : sketch.graph.inputs) {
    inputs.push_back(sketch.numbers(element_count(sketch.graph.shape(input.value))));
    for (float& number : inputs.back()) number *= static_cast<float>(sketch.between(1, 4));
  }
  try {
    const Arrays before = outputs_of(sketch, inputs);
    const std::set<std::string> sources = needed_sources(sketch.graph);
    simplify(sketch.graph);
    check_structure(sketch.graph);
    if (needed_sources(sketch.graph) != sources) refuse("the sources changed");
    check_same_outputs(before, outputs_of(sketch, inputs));
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

QString names_in(const Graph& graph) {
  QStringList names;
  for (const Layer& layer : graph.layers) names << QString::fromStdString(layer.name);
  return names.join(' ');
}

}  // namespace layerscope::testing
