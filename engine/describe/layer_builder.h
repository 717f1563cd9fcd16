#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/describe/fields.h"
#include "engine/describe/random_weights.h"
#include "engine/describe/weight_files.h"
#include "engine/graph/graph.h"

namespace layerscope::describe {

/// What the layers of one description share.
struct Workshop {
  WeightFiles files;
  RandomWeights random;
  Graph graph;
  std::map<std::string, ValueId> named_values;
  int64_t table_entries = 0;

  /// Counts index tables or constants of these sizes, before they are made. Refuses too many in all.
  void count_tables(const Shape& sizes);
  /// Refuses a name that is taken.
  void name_value(const std::string& name, ValueId value);
  /// Looks in the block of `prefix`, and then in each block around it.
  ValueId find_value(std::string prefix, const std::string& name) const;
};

/// One layer's options, operands and arrays, and the graph that it adds to.
class LayerBuilder : public Fields {
 public:
  /// `prefix` holds the names of the blocks around the layer, each followed by a dot.
  LayerBuilder(Workshop& workshop, const Json& options, std::string prefix, std::vector<ValueId> operands);

  Workshop& workshop() const { return *workshop_; }
  Graph& graph() const { return workshop_->graph; }
  const std::string& prefix() const { return prefix_; }
  const std::string& name() const { return name_; }

  const std::vector<ValueId>& operands() const { return operands_; }
  /// The first operand, and its shape.
  ValueId input() const { return operands_.front(); }
  Shape shape() const { return shape(input()); }
  Shape shape(ValueId value) const { return graph().shape(value); }

  /// An axis of the input, which may count from the end.
  int axis(const std::string& key, std::optional<int64_t> fallback = std::nullopt) const;
  int checked_axis(int64_t axis) const;

  /// Adds the layer itself, by default on all its operands.
  ValueId add(std::string kind, Operation operation, std::vector<ValueId> inputs = {}) const;
  /// Adds a step that comes before or after it, named "layer.kind".
  ValueId add_step(const std::string& kind, Operation operation, std::vector<ValueId> inputs) const;
  /// Lets other layers read a further result as "layer.suffix".
  void publish(const std::string& suffix, ValueId value) const;

  bool has_weights() const { return !workshop_->files.empty(); }
  /// The array that `key` names, or else "layer.suffix".
  std::string array_name(const std::string& key, const std::string& suffix) const;
  std::string resolve_array(const Json& given, const std::string& key) const;
  /// The numbers that `key` lists, or those of its array. Empty if the key is false, and if it is left out and the
  /// weights have no "layer.suffix".
  std::vector<float> optional_values(const std::string& key, const std::string& suffix) const;
  /// The same, but there must be `count` of them. A network without weights draws them about `mean`.
  std::vector<float> optional_vector(const std::string& key, const std::string& suffix, int64_t count,
                                     float mean) const;
  std::vector<float> vector(const std::string& key, const std::string& suffix, int64_t count, float mean) const;

 private:
  Workshop* workshop_;
  std::string prefix_;
  std::string name_;
  std::vector<ValueId> operands_;
};

}  // namespace layerscope::describe
