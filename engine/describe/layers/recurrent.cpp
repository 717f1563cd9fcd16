#include <algorithm>

#include "engine/describe/layers/activations.h"
#include "engine/describe/layers/catalog.h"
#include "engine/describe/layers/formats.h"
#include "engine/describe/layers/weights.h"

namespace layerscope::describe {
namespace {

using Cell = op::Recurrent::Cell;

/// For each gate in the engine's order, its place in the arrays. The default is PyTorch's order.
std::vector<size_t> gate_places(const LayerBuilder& layer, Cell cell) {
  if (cell == Cell::Simple) return {0};
  const std::string gates = cell == Cell::Lstm ? "ifgo" : "zrn";
  std::string order = lower_case(layer.text("gate_order", cell == Cell::Lstm ? "ifgo" : "rzn"));
  // Other names that frameworks give the candidate.
  std::ranges::replace_if(
      order, [](char gate) { return gate == 'c' || gate == 'j' || gate == 'h' || gate == 'u'; }, gates[2]);
  if (!std::ranges::is_permutation(order, gates))
    refuse("\"gate_order\" must hold each of the letters ", gates, " once");
  std::vector<size_t> places;
  for (const char gate : gates) places.push_back(order.find(gate));
  return places;
}

template <typename Number>
std::vector<Number> in_engine_order(const std::vector<Number>& values, const std::vector<size_t>& places) {
  if (values.size() < places.size()) return values;
  const auto per_gate = static_cast<ptrdiff_t>(values.size() / places.size());
  std::vector<Number> ordered;
  ordered.reserve(values.size());
  for (const size_t place : places)
    std::copy_n(values.begin() + place * per_gate, per_gate, std::back_inserter(ordered));
  return ordered;
}

/// Lowers a recurrent layer to one op::Recurrent for each direction.
class RecurrentBuilder {
 public:
  RecurrentBuilder(const LayerBuilder& layer, Cell cell)
      : layer_(layer), cell_(cell), places_(gate_places(layer, cell)) {}

  ValueId build() {
    enum class Direction { Forward, Backward, Both };
    const auto direction = layer_.choice<Direction>(
        "direction", {{"forward", Direction::Forward}, {"backward", Direction::Backward}, {"both", Direction::Both}});
    const bool last_only = layer_.choice<bool>("steps", {{"all", false}, {"last", true}}) || layer_.shape().size() == 2;
    const ValueId sequence = steps_first(join_features(layer_, layer_.operands()));
    std::vector<ValueId> results{run(sequence, direction == Direction::Backward, false)[last_only ? 1 : 0]};
    if (direction == Direction::Both) results.push_back(run(sequence, true, true)[last_only ? 1 : 0]);
    const ValueId result = join_features(layer_, results);
    if (std::ssize(layer_.list("initial_state")) > states_)
      refuse("\"initial_state\" lists more than ", states_, " states");
    return last_only ? result : swap_steps_and_batch(result);
  }

 private:
  ValueId swap_steps_and_batch(ValueId value) const {
    if (layer_.flag("steps_first")) return value;
    const Shape shape = layer_.shape(value);
    if (shape[0] == 1 || shape[1] == 1)
      return layer_.add_step("reshape", op::Reshape{{shape[1], shape[0], shape[2]}}, {value});
    layer_.workshop().count_tables(shape);
    return layer_.add_step("transpose", op::Remap::transpose(shape, {1, 0, 2}), {value});
  }

  ValueId steps_first(ValueId value) const {
    const Shape shape = layer_.shape(value);
    if (shape.size() == 2) return layer_.add_step("reshape", op::Reshape{{1, shape[0], shape[1]}}, {value});
    if (shape.size() != 3) refuse("it needs [batch, steps, features] or [batch, features], not ", to_string(shape));
    return swap_steps_and_batch(value);
  }

  op::Recurrent configured_cell() const {
    op::Recurrent cell{.cell = cell_, .reset_after_product = cell_ == Cell::Gru && layer_.flag("reset_after", true)};
    if (layer_.flag("clipped")) {
      cell.gate = {Activation::Kind::Clamp, 0, 1};
      cell.candidate = cell.output = {Activation::Kind::Clamp, -1, 1};
    }
    const auto read = [&](const char* key, Activation& function) {
      if (layer_.has(key)) function = read_activation(layer_.at(key)).function;
    };
    read("activation", cell.candidate);
    read("activation", cell.output);
    read("gate_activation", cell.gate);
    read("output_activation", cell_ == Cell::Lstm ? cell.output : cell.candidate);
    return cell;
  }

  /// Keys and PyTorch's array names, such as "reverse_input_weight" and "weight_ih_l0_reverse".
  static std::string key(const char* name, bool reverse) { return concatenate(reverse ? "reverse_" : "", name); }
  std::string suffix(const char* name, bool reverse) const {
    return concatenate(name, "_l", layer_.integer("stack_index", 0), reverse ? "_reverse" : "");
  }

  op::Weights matrix(const std::string& key, const std::string& suffix, const std::vector<ValueId>& operands,
                     int64_t rows) const {
    Tensor stored = weight_matrix(layer_, key, suffix, operands, rows, std::ssize(places_));
    if (stored.shape[0] % std::ssize(places_) != 0)
      refuse(stored.shape[0], " rows of weights do not split into ", places_.size(), " gates");
    op::Weights weights = formatted_weights(layer_, std::move(stored));
    weights.tensor =
        std::make_shared<const Tensor>(Tensor{weights.tensor->shape, in_engine_order(weights.tensor->values, places_)});
    weights.given_format.scales = in_engine_order(weights.given_format.scales, places_);
    weights.given_format.zeros = in_engine_order(weights.given_format.zeros, places_);
    return weights;
  }

  void read_biases(op::Recurrent& cell, bool reverse) const {
    const int64_t rows = cell.input_weights.tensor->shape[0];
    std::vector<float> input = layer_.optional_values(key("input_bias", reverse), suffix("bias_ih", reverse));
    std::vector<float> hidden = layer_.optional_values(key("hidden_bias", reverse), suffix("bias_hh", reverse));
    if (std::ssize(input) == 2 * rows && hidden.empty()) {  // Keras and ONNX keep both in one array
      hidden.assign(input.begin() + rows, input.end());
      input.resize(rows);
    }
    for (const int64_t count : {std::ssize(input), std::ssize(hidden)}) {
      if (count != 0 && count != rows) refuse("a bias has ", count, " numbers, and ", rows, " are needed");
    }
    cell.input_bias = in_engine_order(input, places_);
    cell.hidden_bias = in_engine_order(hidden, places_);
  }

  ValueId initial_state(const Shape& shape) {
    const int64_t index = states_++;
    if (layer_.flag("carry")) {
      if (layer_.has("initial_state")) refuse("give \"carry\" or \"initial_state\", not both");
      return layer_.graph().add_value(shape);
    }
    const std::vector<Json> names = layer_.list("initial_state");
    if (names.empty()) {
      layer_.workshop().count_tables({element_count(shape)});
      return layer_.graph().add_constant({shape, std::vector<float>(element_count(shape))});
    }
    if (index >= std::ssize(names))
      refuse("\"initial_state\" must list the hidden state, then an LSTM's cell, for each direction");
    return layer_.workshop().find_value(layer_.prefix(), as_text(names[index], "initial_state"));
  }

  /// Adds one direction and returns its outputs. `reverse` picks the second set of arrays.
  std::vector<ValueId> run(ValueId sequence, bool backward, bool reverse) {
    op::Recurrent cell = configured_cell();
    cell.backward = backward;
    const int64_t outputs = outputs_of(layer_);
    cell.input_weights = matrix(key("input_weight", reverse), suffix("weight_ih", reverse), layer_.operands(),
                                outputs == kAnySize ? outputs : outputs * cell.gate_count());
    const int64_t rows = cell.input_weights.tensor->shape[0];
    const Shape state_shape{layer_.shape(sequence)[1], rows / cell.gate_count()};
    std::vector<ValueId> inputs{sequence, initial_state(state_shape)};
    if (cell_ == Cell::Lstm) inputs.push_back(initial_state(state_shape));
    cell.hidden_weights = matrix(key("hidden_weight", reverse), suffix("weight_hh", reverse), {inputs[1]}, rows);
    read_biases(cell, reverse);

    const std::string kind = lower_case(layer_.text("type"));
    layer_.graph().add_layer(layer_.name() + (reverse ? ".reverse" : ""), kind, std::move(cell), inputs);
    std::vector<ValueId> results = layer_.graph().layers.back().outputs;
    for (size_t state = 1; state < results.size(); ++state) {
      layer_.publish(key(state == 1 ? "hidden" : "cell", reverse), results[state]);
      if (layer_.flag("carry")) layer_.graph().states.push_back({inputs[state], results[state]});
    }
    return results;
  }

  const LayerBuilder& layer_;
  Cell cell_;
  std::vector<size_t> places_;
  int64_t states_ = 0;
};

}  // namespace

void add_recurrent_layers(LayerKinds& kinds) {
  const auto add = [&](const char* type, Cell cell, const std::string& own_keys) {
    kinds[type] = {
        "outputs direction steps steps_first carry initial_state clipped output_activation layout weight_format "
        "stack_index "
        "input_weight hidden_weight input_bias hidden_bias "
        "reverse_input_weight reverse_hidden_weight reverse_input_bias reverse_hidden_bias " +
            own_keys,
        [cell](const LayerBuilder& layer) { return RecurrentBuilder(layer, cell).build(); }, true, true};
  };
  add("rnn", Cell::Simple, "");
  add("lstm", Cell::Lstm, "gate_order gate_activation");
  add("gru", Cell::Gru, "gate_order gate_activation reset_after");
}

}  // namespace layerscope::describe
