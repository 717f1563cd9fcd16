#include "engine/plan/kernel_selection.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "engine/graph/error.h"
#include "engine/plan/chain_problem.h"

namespace layerscope {
namespace {

constexpr size_t kLongestChain = 6;

bool is_pure_transpose(const ls_remap& remap, const StoredTensor& from, const StoredTensor& to) {
  for (size_t axis = 0; axis < to.shape.size(); ++axis) {
    if (to.shape[axis] != from.shape[remap.source[axis]]) return false;
    for (int64_t index = 0; index < to.shape[axis]; ++index) {
      if (remap.indices[axis][index] != index) return false;
    }
  }
  return true;
}

/// Whether the output's scales are the input's times the layer's, so that every code stays as it is.
bool keeps_codes(const ls_scale_shift& affine, const StoredTensor& from, const StoredTensor& to) {
  const Format& in = from.format;
  const Format& out = to.format;
  if (in.encoding != Encoding::Integer || out.encoding != Encoding::Integer || in.lowest != out.lowest ||
      in.highest != out.highest || from.layout != to.layout || affine.activation.kind != LS_IDENTITY) {
    return false;
  }
  if (affine.count != std::ssize(in.scales) || affine.axis != in.axis || (out.per_channel() && out.axis != in.axis)) {
    return false;
  }
  for (size_t channel = 0; channel < std::max(in.scales.size(), out.scales.size()); ++channel) {
    const size_t entry = in.per_channel() ? channel : 0;
    const float gain = in.scale(channel) * affine.scale[entry] / out.scale(channel);
    if (std::abs(gain - 1) > 1e-6F || affine.shift[entry] != 0 || in.zero(channel) != out.zero(channel)) return false;
  }
  return true;
}

bool is_same_memory(const ls_layer& layer, const StoredTensor& from, const StoredTensor& to) {
  if (layer.operation == LS_SCALE_SHIFT) return keeps_codes(layer.as.scale_shift, from, to);
  if (layer.operation == LS_RESHAPE || layer.operation == LS_CONVERT) return shares_memory_when_reshaped(from, to);
  return layer.operation == LS_REMAP && is_pure_transpose(layer.as.remap, from, to) &&
         shares_memory_when_transposed(from, to, layer.as.remap.source);
}

class KernelSelection {
 public:
  KernelSelection(const Graph& graph, LoweredGraph lowered, const SelectionOptions& options, KernelCache& cache)
      : graph_(graph), nodes_(std::move(lowered.nodes)), options_(options), cache_(cache) {
    for (size_t index = 0; index < lowered.tensors.size(); ++index) {
      program_.tensors.push_back({std::move(lowered.tensors[index]), -1, lowered.constants[index]});
    }
    uses_.resize(program_.tensors.size());
    for (const Node& node : nodes_) {
      for (const int input : node.inputs) ++uses_[input];
    }
    for (const Port& output : graph.outputs) ++uses_[output.value];
    for (const State& state : graph.states) ++uses_[state.next];
  }

  Program select() && {
    for (const Port& input : graph_.inputs) give_buffer(input.value);
    for (const State& state : graph_.states) give_buffer(state.previous);
    for (size_t next = 0; next < nodes_.size();) next += share_memory(nodes_[next]) ? 1 : add_call(chain_from(next));

    for (const Port& output : graph_.outputs) program_.outputs.push_back(as_plain_floats(output.value));
    for (const State& state : graph_.states) program_.next_states.push_back(as_plain_floats(state.next));
    return std::move(program_);
  }

 private:
  StoredTensor& stored(int tensor) { return program_.tensors[tensor].stored; }

  int add_buffer(int64_t bytes) {
    program_.buffers.push_back({bytes});
    return static_cast<int>(program_.buffers.size()) - 1;
  }

  int give_buffer(int tensor) {
    PlacedTensor& placed = program_.tensors[tensor];
    if (placed.buffer < 0) placed.buffer = add_buffer(placed.stored.bytes());
    return placed.buffer;
  }

  const KernelSource* pin_of(const Node& node) const {
    const auto pin = options_.pins.find(node.layer);
    return node.is_conversion || pin == options_.pins.end() ? nullptr : &pin->second;
  }

  std::vector<Node> chain_from(size_t first) const {
    std::vector<Node> chain{nodes_[first]};
    for (size_t next = first + 1; options_.fuse && next < nodes_.size() && chain.size() < kLongestChain; ++next) {
      const std::vector<int>& link = chain.back().outputs;
      if (link.size() != 1 || uses_[link[0]] != 1 || std::ranges::count(nodes_[next].inputs, link[0]) == 0) break;
      if (pin_of(nodes_[next]) != nullptr) break;
      chain.push_back(nodes_[next]);
    }
    return chain;
  }

  /// Makes the node's output a view of its input, if some layout allows that.
  bool share_memory(const Node& node, std::initializer_list<ls_layout> layouts = {LS_PLAIN, LS_CHANNELS_LAST}) {
    StoredTensor view = stored(node.outputs[0]);
    for (const ls_layout layout : layouts) {
      view.layout = layout;
      if (layout == LS_CHANNELS_LAST && view.shape.size() < 3) continue;
      if (!is_same_memory(node.operation->layer, stored(node.inputs[0]), view)) continue;
      program_.tensors[node.outputs[0]] = {std::move(view), give_buffer(node.inputs[0])};
      return true;
    }
    return false;
  }

  /// If the last call only converted the format for one reader, takes it back and returns its input, so that one pass
  /// can change the layout too.
  int undo_conversion(int tensor) {
    if (program_.calls.empty() || tensor < std::ssize(graph_.values) || tensor >= std::ssize(uses_)) return tensor;
    const Node& last = program_.calls.back().nodes[0];
    if (uses_[tensor] != 1 || last.outputs[0] != tensor || last.operation->layer.operation != LS_CONVERT) return tensor;
    const int source = last.inputs[0];
    program_.buffers[std::exchange(program_.tensors[tensor].buffer, -1)].bytes = 0;
    program_.calls.pop_back();
    return source;
  }

  int converted(int tensor, const StoredTensor& wanted, int next_layer) {
    if (stored(tensor) == wanted) return tensor;
    for (const int earlier : conversions_[tensor]) {
      if (stored(earlier) == wanted) return earlier;
    }
    tensor = undo_conversion(tensor);
    const auto result = static_cast<int>(program_.tensors.size());
    program_.tensors.push_back({wanted, -1, program_.tensors[tensor].constant});
    conversions_[tensor].push_back(result);
    const Node node{plain_operation(LS_CONVERT), {tensor}, {result}, next_layer, true};
    if (program_.tensors[result].constant == nullptr && !share_memory(node, {wanted.layout})) add_call({node}, true);
    return result;
  }

  int as_plain_floats(int tensor) {
    const int result = converted(tensor, {stored(tensor).shape}, static_cast<int>(graph_.layers.size()));
    give_buffer(result);
    return result;
  }

  struct Acceptance {
    KernelSource source;
    size_t nodes;
    std::vector<std::vector<ls_layout>> layouts;  ///< for each node: its inputs', then its outputs'
  };

  struct Answer {
    Acceptance acceptance;
    const char* reason = "no reason given";  ///< for taking no node
  };

  Answer ask(const KernelSource& source, std::span<const Node> chain) const {
    ChainProblem offer(chain, program_.tensors, options_.threads);
    ls_problem& problem = offer.problem();
    problem.variant = source.variant;
    Answer answer{{source}};
    Acceptance& acceptance = answer.acceptance;
    acceptance.nodes = source.plugin.accept(problem, answer.reason);
    for (const ls_layer& layer : std::span(problem.layers, acceptance.nodes)) {
      std::vector<ls_layout>& layouts = acceptance.layouts.emplace_back();
      for (const int32_t slot : std::span(layer.inputs, layer.input_count + layer.output_count)) {
        layouts.push_back(problem.tensors[slot].layout);
      }
    }
    return answer;
  }

  /// A conversion stays on the device that wrote its input, which spares two transfers between pinned layers.
  const Plugin* device_of_input(const Node& node) const {
    const auto writer = written_on_.find(program_.tensors[node.inputs[0]].buffer);
    return node.is_conversion && writer != written_on_.end() ? &writer->second : nullptr;
  }

  Acceptance ask_plugins(const std::vector<Node>& chain) {
    const std::span<const Node> first(chain.data(), 1);
    if (const KernelSource* pin = pin_of(chain[0])) {
      const Answer answer = ask(*pin, first);
      if (answer.acceptance.nodes > 0) return answer.acceptance;
      program_.unmet_pins[chain[0].layer] = concatenate(pin->plugin.label(), " declines it: ", answer.reason);
    } else if (const Plugin* device = device_of_input(chain[0])) {
      if (const Answer answer = ask({*device}, first); answer.acceptance.nodes > 0) return answer.acceptance;
    }
    std::string reasons;
    for (const Plugin& plugin : options_.plugins) {
      const Answer answer = ask({plugin}, chain);
      if (answer.acceptance.nodes > 0) return answer.acceptance;
      reasons += concatenate("; ", plugin.name(), ": ", answer.reason);
    }
    const size_t layer = std::min<size_t>(chain[0].layer, graph_.layers.size() - 1);
    refuse("No plugin runs the layer \"", graph_.layers[layer].name, '"', reasons);
  }

  /// Runs as many of the chain's nodes as one kernel takes, and returns how many those are.
  size_t add_call(std::vector<Node> chain, bool layouts_are_fixed = false) {
    Node& first = chain[0];
    if (first.operation->layer.operation == LS_CONVERT && !layouts_are_fixed) {
      stored(first.outputs[0]).layout = stored(first.inputs[0]).layout;
    }
    const Acceptance acceptance = ask_plugins(chain);
    chain.resize(acceptance.nodes);
    for (size_t index = 0; index < chain.size() && !layouts_are_fixed; ++index) {
      adopt_layouts(chain[index], acceptance.layouts[index], index > 0 ? chain[index - 1].outputs[0] : -1);
    }

    ChainProblem accepted(chain, program_.tensors, options_.threads);
    accepted.problem().variant = acceptance.source.variant;
    const Plugin& plugin = acceptance.source.plugin;
    KernelKey key{.source = acceptance.source};
    for (const Node& node : chain) key.operations.push_back(node.operation);
    for (const int tensor : accepted.tensor_ids()) key.tensors.push_back(stored(tensor));
    Call call{cache_.find_or_make(chain[0].layer, std::move(key),
                                  [&] { return std::make_shared<PreparedKernel>(plugin, accepted.problem()); }),
              std::move(chain), accepted.tensor_ids()};
    give_memory(call);
    if (plugin.has_devices()) {
      for (const int output : call.nodes.back().outputs) written_on_.emplace(program_.tensors[output].buffer, plugin);
    }
    program_.calls.push_back(std::move(call));
    return acceptance.nodes;
  }

  void adopt_layouts(Node& node, const std::vector<ls_layout>& layouts, int link) {
    auto layout = layouts.begin();
    for (int& input : node.inputs) {
      StoredTensor wanted = stored(input);
      wanted.layout = *layout++;
      if (input != link) input = converted(input, wanted, node.layer);
    }
    for (const int output : node.outputs) stored(output).layout = *layout++;
  }

  void give_memory(Call& call) {
    for (const int tensor : call.tensors) {
      const auto links = [&](const Node& node) { return node.outputs[0] == tensor; };
      if (std::none_of(call.nodes.begin(), call.nodes.end() - 1, links)) give_buffer(tensor);
    }
    const ls_kernel_info& info = call.kernel->info();
    if (info.shared_scratch_bytes > 0) call.shared_scratch = add_buffer(info.shared_scratch_bytes);
    program_.thread_scratch_bytes = std::max(program_.thread_scratch_bytes, info.thread_scratch_bytes);
  }

  const Graph& graph_;
  std::vector<Node> nodes_;
  const SelectionOptions& options_;
  KernelCache& cache_;
  Program program_;
  std::vector<int> uses_;
  std::map<int, std::vector<int>> conversions_;
  std::map<int, Plugin> written_on_;  ///< for the buffers that a device writes
};

}  // namespace

Program select_kernels(const Graph& graph, LoweredGraph lowered, const SelectionOptions& options, KernelCache& cache) {
  return KernelSelection(graph, std::move(lowered), options, cache).select();
}

}  // namespace layerscope
