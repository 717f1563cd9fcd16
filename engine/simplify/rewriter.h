#pragma once

#include <functional>
#include <initializer_list>
#include <list>
#include <vector>

#include "engine/graph/graph.h"

namespace layerscope::simplification {

class Rewriter;

/// Looks back from one layer at those that feed it, and edits them if it knows the pattern.
using Rule = std::function<void(Rewriter&, Layer&)>;

/// Walks the layers once, in running order, and tries the rules on each in turn. Layers that no output needs go.
void rewrite(Graph& graph, std::initializer_list<Rule> rules);

/// The layer's operation, if there is a layer and it is of that type.
template <typename Op>
Op* operation_of(Layer* layer) {
  return layer == nullptr ? nullptr : std::get_if<Op>(&layer->operation);
}

inline bool is_rounded(const Value& value) { return value.given_format.encoding != Encoding::Float32; }

/// A graph during one walk. It keeps count of who reads what, so that each edit takes time for itself alone.
class Rewriter {
 public:
  Value& value(ValueId id) { return graph_.values[id]; }
  const Shape& shape(ValueId id) const { return graph_.shape(id); }
  ValueId add_value(Value value);

  /// The layer whose only output this is; null for inputs, constants and a recurrent layer's outputs.
  Layer* producer(ValueId id) const;
  /// The same, unless the file rounds the value.
  Layer* exact_producer(ValueId id) const;
  /// The same, if the value is also read just once: its reader may change or remove it unseen.
  Layer* private_producer(ValueId id) const;
  /// Leaving the graph counts as a read.
  int reads(ValueId id) const { return uses_[id].reads; }
  bool is_ready_before(ValueId first, ValueId second) const { return uses_[first].time < uses_[second].time; }

  /// Gives the layer other inputs. Layers that nothing reads any more go, and it inherits their sources.
  void rewire(Layer& layer, std::vector<ValueId> inputs);
  /// Removes `layer`, whose work `host`, the private producer of its input, has taken on.
  void absorb(Layer& host, Layer& layer);
  /// Removes a layer whose result equals `same`. It stays as a Convert or Reshape where its output must exist.
  void bypass(Layer& layer, ValueId same);
  /// Has the current layer write `between`, and puts `follower` after it to make the old output from that.
  void append(Layer follower, ValueId between);

 private:
  friend void rewrite(Graph& graph, std::initializer_list<Rule> rules);

  struct Use {
    Layer* producer = nullptr;
    int reads = 0;
    int time = 0;  ///< when the walk reached its producer
    bool leaves = false;
    ValueId replacement = -1;                ///< what later layers read in its place
    std::vector<std::string> loose_sources;  ///< of removed layers, for its next reader
  };

  explicit Rewriter(Graph& graph);
  void walk(std::initializer_list<Rule> rules);
  void enter(Layer& layer);
  void release(std::vector<ValueId> values, Layer& heir);
  void remove(Layer& layer);

  Graph& graph_;
  std::list<Layer> layers_;  ///< a removed layer stays here with no outputs
  std::list<Layer>::iterator current_;
  std::vector<Use> uses_;
  int time_ = 0;
};

/// Moves the names in `from` to the end of `to`; only a very long list stays in front.
void move_sources(std::vector<std::string>& from, std::vector<std::string>& to);

}  // namespace layerscope::simplification
