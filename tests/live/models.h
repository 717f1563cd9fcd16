#pragma once

#include <memory>
#include <random>

#include "engine/graph/model.h"

namespace layerscope::testing {

inline op::Weights seeded_weights(const Shape& shape) {
  std::mt19937 generator(element_count(shape));
  std::normal_distribution<float> normal(0, 0.3F);
  Tensor tensor{shape, std::vector<float>(element_count(shape))};
  for (float& value : tensor.values) value = normal(generator);
  return {std::make_shared<const Tensor>(std::move(tensor))};
}

/// Layers "first" (6 maps of 14×14), "second" (8 of 12×12), "pool", "flatten" and "scores" (7 classes).
inline std::shared_ptr<const Model> small_classifier(const std::string& name = "small") {
  Model model{.name = name};
  Graph& graph = model.graph;
  const op::Window window{{3, 3}, {1, 1}, {1, 1}, {0, 0}, {0, 0}};
  ValueId value = graph.add_input("picture", {1, 3, 16, 16});
  value = graph.add_layer("first", "conv", op::Convolution{window, seeded_weights({6, 3, 3, 3})}, {value});
  value = graph.add_layer("second", "conv", op::Convolution{window, seeded_weights({8, 6, 3, 3})}, {value});
  value = graph.add_layer("pool", "pool", op::Reduce{op::Reduce::Kind::Mean, 2, 3}, {value});
  value = graph.add_layer("flatten", "reshape", op::Reshape{{1, 8}}, {value});
  value = graph.add_layer("scores", "dense", op::Dense{seeded_weights({7, 8})}, {value});
  graph.outputs.push_back({"scores", value});
  return std::make_shared<const Model>(std::move(model));
}

/// Takes no picture and has no classes. Its layer 1 counts frames in its state.
inline std::shared_ptr<const Model> frame_counter() {
  Model model{.name = "counter"};
  Graph& graph = model.graph;
  const ValueId signal = graph.add_input("signal", {1, 2, 5});
  graph.outputs.push_back({"mixed", graph.add_layer("mix", "dense", op::Dense{seeded_weights({4, 5})}, {signal})});
  const ValueId previous = graph.add_value({1});
  const ValueId next = graph.add_layer("count", "add", op::Elementwise{}, {previous, graph.add_constant({{1}, {1}})});
  graph.states.push_back({previous, next});
  return std::make_shared<const Model>(std::move(model));
}

}  // namespace layerscope::testing
