#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/graph/operations.h"

namespace layerscope {

using ValueId = int;

/// An edge: a tensor that is fed in, computed or constant. It is never empty.
struct Value {
  Shape shape;
  std::shared_ptr<const Tensor> constant;
  /// The format that a quantised file rounds this value to; fp32 where it says nothing.
  Format given_format;
};

/// What users see as one row, and give one precision.
struct Layer {
  std::string name;                  ///< unique in its graph, and the key in recipes
  std::string kind;                  ///< for display: "conv", "transpose", "global average pool"
  std::vector<std::string> sources;  ///< the file's nodes that it stands for
  Operation operation;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

struct Port {
  std::string name;
  ValueId value = 0;
  DataType type = DataType::Float32;
};

/// A value carried from frame to frame: `previous` starts as zeros and then holds the last run's `next`.
struct State {
  ValueId previous = 0;
  ValueId next = 0;
};

/// Layers in an order in which they can run. Every shape is known.
class Graph {
 public:
  std::vector<Value> values;
  std::vector<Layer> layers;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<State> states;

  ValueId add_value(Shape shape);
  ValueId add_input(std::string name, Shape shape, DataType type = DataType::Float32);
  ValueId add_constant(Tensor tensor);

  /// Appends a layer and returns its first output. A name that is taken gets a number. A layer that does not fit its
  /// inputs is refused by name.
  ValueId add_layer(const std::string& name, std::string kind, Operation operation, std::vector<ValueId> operands);

  const Shape& shape(ValueId value) const { return values[value].shape; }

  /// For each value, the layers that read it, once for each input that it fills.
  std::vector<std::vector<int>> consumers() const;
  /// For each value, the layer that writes it, or −1.
  std::vector<int> producers() const;
  /// For each value, whether it leaves the graph as an output or a state.
  std::vector<bool> leaves() const;

 private:
  std::string unique_name(const std::string& name);

  std::unordered_map<std::string, int> name_counts_;
};

}  // namespace layerscope
