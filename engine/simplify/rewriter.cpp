#include "engine/simplify/rewriter.h"

#include <algorithm>
#include <utility>

namespace layerscope::simplification {

void move_sources(std::vector<std::string>& from, std::vector<std::string>& to) {
  // A long list takes in the shorter one, or a chain of fusions would move it again at every link.
  constexpr size_t kLongestOrderedList = 64;
  if (to.empty() || from.size() > std::max(to.size(), kLongestOrderedList)) to.swap(from);
  std::ranges::move(from, std::back_inserter(to));
  from = std::vector<std::string>();
}

void rewrite(Graph& graph, std::initializer_list<Rule> rules) {
  Rewriter rewriter(graph);
  rewriter.walk(rules);
  for (Layer& layer : rewriter.layers_) {
    if (!layer.outputs.empty()) graph.layers.push_back(std::move(layer));
  }
}

Rewriter::Rewriter(Graph& graph) : graph_(graph), uses_(graph.values.size()) {
  const std::vector<bool> leaves = graph.leaves();
  for (size_t id = 0; id < leaves.size(); ++id) {
    uses_[id].leaves = leaves[id];
    uses_[id].reads = leaves[id] ? 1 : 0;
  }
  for (auto layer = graph.layers.rbegin(); layer != graph.layers.rend(); ++layer) {
    if (std::ranges::all_of(layer->outputs, [&](ValueId output) { return reads(output) == 0; })) continue;
    for (const ValueId input : layer->inputs) ++uses_[input].reads;
    layers_.push_front(std::move(*layer));
  }
  graph.layers.clear();
}

void Rewriter::walk(std::initializer_list<Rule> rules) {
  for (current_ = layers_.begin(); current_ != layers_.end(); ++current_) {
    enter(*current_);
    for (const Rule& rule : rules) {
      if (!current_->outputs.empty()) rule(*this, *current_);
    }
  }
}

void Rewriter::enter(Layer& layer) {
  for (ValueId& input : layer.inputs) {
    move_sources(uses_[input].loose_sources, layer.sources);
    if (uses_[input].replacement >= 0) input = uses_[input].replacement;
  }
  ++time_;
  for (const ValueId output : layer.outputs) {
    uses_[output].producer = &layer;
    uses_[output].time = time_;
  }
}

ValueId Rewriter::add_value(Value value) {
  graph_.values.push_back(std::move(value));
  uses_.emplace_back();
  return static_cast<ValueId>(uses_.size() - 1);
}

Layer* Rewriter::producer(ValueId id) const {
  Layer* layer = uses_[id].producer;
  return layer != nullptr && layer->outputs.size() == 1 ? layer : nullptr;
}

Layer* Rewriter::exact_producer(ValueId id) const { return is_rounded(graph_.values[id]) ? nullptr : producer(id); }

Layer* Rewriter::private_producer(ValueId id) const { return reads(id) == 1 ? exact_producer(id) : nullptr; }

void Rewriter::rewire(Layer& layer, std::vector<ValueId> inputs) {
  for (const ValueId input : inputs) ++uses_[input].reads;
  release(std::exchange(layer.inputs, std::move(inputs)), layer);
}

void Rewriter::release(std::vector<ValueId> values, Layer& heir) {
  while (!values.empty()) {
    const ValueId id = values.back();
    values.pop_back();
    Layer* unread = --uses_[id].reads == 0 ? producer(id) : nullptr;
    if (unread == nullptr) continue;
    values.insert(values.end(), unread->inputs.begin(), unread->inputs.end());
    move_sources(heir.sources, unread->sources);
    heir.sources.swap(unread->sources);
    unread->outputs.clear();
  }
}

void Rewriter::remove(Layer& layer) {
  for (const ValueId input : layer.inputs) --uses_[input].reads;
  layer.outputs.clear();
}

void Rewriter::absorb(Layer& host, Layer& layer) {
  uses_[host.outputs[0]].producer = nullptr;
  host.outputs = layer.outputs;
  uses_[host.outputs[0]].producer = &host;
  move_sources(layer.sources, host.sources);
  remove(layer);
}

void Rewriter::bypass(Layer& layer, ValueId same) {
  rewire(layer, {same});
  const ValueId output = layer.outputs[0];
  Layer* host = producer(same);
  if (is_rounded(value(output)) && value(output).given_format != value(same).given_format) {
    layer.operation = op::Convert{};
  } else if (!uses_[output].leaves) {
    uses_[output].replacement = same;
    uses_[same].reads += reads(output);
    move_sources(layer.sources, host != nullptr ? host->sources : uses_[output].loose_sources);
    remove(layer);
  } else if (host != nullptr && reads(same) == 1) {
    value(output).given_format = value(same).given_format;
    absorb(*host, layer);
  } else {
    layer.operation = op::Reshape{shape(output)};
  }
}

void Rewriter::append(Layer follower, ValueId between) {
  follower.inputs = {between};
  follower.outputs = std::exchange(current_->outputs, {between});
  uses_[between] = {.producer = &*current_, .reads = 1, .time = time_};
  layers_.insert(std::next(current_), std::move(follower));
}

}  // namespace layerscope::simplification
