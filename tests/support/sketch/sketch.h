#pragma once

#include <random>

#include "engine/graph/model.h"

namespace layerscope::testing {

/// Writes small graphs as an importer would, one naive layer at a time. Its random numbers are multiples of a half, so
/// that short chains of sums and products are exact in fp32.
class Sketch {
 public:
  using Arithmetic = op::Elementwise::Kind;

  explicit Sketch(uint32_t seed = 1) : random_(seed) {}

  Graph graph;

  int between(int lowest, int highest);
  std::vector<float> numbers(int64_t count);
  Tensor tensor(const Shape& shape) { return {shape, numbers(element_count(shape))}; }
  op::Weights weights(const Shape& shape) { return {std::make_shared<const Tensor>(tensor(shape))}; }

  ValueId input(const Shape& shape);
  ValueId scalar(float number) { return graph.add_constant({{}, {number}}); }
  void output(ValueId value, DataType type = DataType::Float32);

  /// Layers are named after their kind: "conv", "conv_2".
  ValueId layer(const std::string& kind, Operation operation, std::vector<ValueId> inputs);
  ValueId convolve(ValueId x, int64_t outputs, int64_t kernel = 3, int64_t padding = 1);
  ValueId convolve(ValueId x, op::Weights weights, int64_t padding);
  ValueId dense(ValueId x, int64_t outputs);
  ValueId batch_norm(ValueId x, std::vector<float> scales, int axis = 1);
  ValueId max_pool(ValueId x, int64_t size = 2);
  ValueId combine(Arithmetic kind, ValueId left, ValueId right);
  ValueId combine(Arithmetic kind, ValueId left, float right) { return combine(kind, left, scalar(right)); }
  ValueId activate(ValueId x, Activation activation);
  ValueId relu(ValueId x) { return activate(x, Activation::relu()); }
  ValueId convert(ValueId x, Format format);
  /// Sign(Sign(x) + 0.1), as Larq exports it.
  ValueId binarise(ValueId x);
  ValueId reshape(ValueId x, Shape shape);
  ValueId transpose(ValueId x, const std::vector<int>& order);
  ValueId pad(ValueId x, int axis, int before, int after, float fill = 0);

  std::shared_ptr<Model> model() const { return std::make_shared<Model>(Model{"sketch", graph}); }

 private:
  std::mt19937 random_;
};

}  // namespace layerscope::testing
