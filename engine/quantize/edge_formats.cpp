#include "engine/quantize/edge_formats.h"

#include <algorithm>

#include "engine/graph/error.h"
#include "engine/quantize/activation_format.h"
#include "engine/quantize/fixed_point.h"
#include "engine/quantize/weight_rounding.h"

namespace layerscope {
namespace {

/// Residuals and recurrent states accumulate their rounding errors, and no multiplication gets faster for them.
constexpr int kFewestCarriedBits = 8;
constexpr int kLongestLookAhead = 16;

template <typename... Operations>
bool is(const Layer& layer) {
  return (std::holds_alternative<Operations>(layer.operation) || ...);
}

/// Whether its outputs are a selection of its inputs, so that one format serves both and nothing is rounded twice.
bool moves_values(const Layer& layer) {
  if (const auto* pool = std::get_if<op::Pool>(&layer.operation)) return pool->kind == op::Pool::Kind::Max;
  if (const auto* remap = std::get_if<op::Remap>(&layer.operation)) return remap->fill == 0;
  return is<op::Reshape>(layer);
}

bool is_residual(const Layer& layer, ValueId value) {
  return is<op::Convolution, op::Dense>(layer) && layer.inputs[0] != value;
}

/// Values that hold positions or recurrent states, which stay in fp32.
std::vector<bool> exact_values(const Graph& graph) {
  std::vector<bool> exact(graph.values.size());
  for (const Layer& layer : graph.layers) {
    const auto* reduce = std::get_if<op::Reduce>(&layer.operation);
    const bool finds = reduce && (reduce->kind == op::Reduce::Kind::ArgMax || reduce->kind == op::Reduce::Kind::ArgMin);
    exact[layer.outputs[0]] = finds || (moves_values(layer) && exact[layer.inputs[0]]);
  }
  std::vector<bool> selects(graph.values.size());
  for (auto layer = graph.layers.rbegin(); layer != graph.layers.rend(); ++layer) {
    const bool passes_on =
        selects[layer->outputs[0]] && weights_of(layer->operation).empty() && !is<op::Reduce>(*layer);
    for (size_t slot = 0; slot < layer->inputs.size(); ++slot) {
      const ValueId input = layer->inputs[slot];
      selects[input] = selects[input] || passes_on || (slot == 1 && is<op::Gather>(*layer));
      exact[input] = exact[input] || selects[input];
    }
  }
  return exact;
}

class FormatAssignment {
 public:
  FormatAssignment(const Graph& graph, const Recipe& recipe)
      : graph_(graph),
        recipe_(recipe),
        consumers_(graph.consumers()),
        leaves_(graph.leaves()),
        exact_(exact_values(graph)),
        keys_(tensor_keys(graph)),
        axes_(channel_axes(graph)) {
    for (const Value& value : graph.values) result_.stored.push_back(value.given_format);
    for (const Port& input : graph.inputs) result_.stored[input.value] = {};
    for (const State& state : graph.states) result_.stored[state.previous] = {};
    for (const Layer& layer : graph.layers) result_.layers.push_back({precision_of(graph, recipe, layer)});
    for (const Layer& layer : graph.layers) chosen_.push_back(recipe.layers.contains(layer.name));
  }

  EdgeFormats assign() && {
    for (int index = 0; index < std::ssize(graph_.layers); ++index) {
      const Layer& layer = graph_.layers[index];
      LayerFormats& formats = result_.layers[index];
      formats.input_statistics = find_statistics(layer.inputs[0]);
      formats.statistics_axis = axes_[layer.inputs[0]];
      for (size_t slot = 0; slot < layer.inputs.size(); ++slot) formats.inputs.push_back(input_format(index, slot));
      if (is<op::Recurrent>(layer)) formats.hidden = hidden_format(index);
      resolve_fraction_bits(layer, formats);
      for (const ValueId output : layer.outputs) result_.stored[output] = stored_format(index, output);
      resolve_shift(layer, formats);
    }
    return std::move(result_);
  }

 private:
  const Precision& precision(int layer) const { return result_.layers[layer].precision; }

  const ChannelStatistics* find_statistics(ValueId value) const {
    if (!recipe_.calibration) return nullptr;
    const auto found = recipe_.calibration->tensors.find(keys_[value]);
    if (found == recipe_.calibration->tensors.end()) return nullptr;
    const int64_t channels = axes_[value] < 0 ? 1 : graph_.shape(value)[axes_[value]];
    return std::ssize(found->second.mean) == channels ? &found->second : nullptr;
  }

  const ChannelStatistics& statistics(ValueId value) const {
    const ChannelStatistics* found = find_statistics(value);
    if (found == nullptr) refuse("Integer precisions need activation ranges, and there are none for ", keys_[value]);
    return *found;
  }

  static FormatRequest request_of(const Precision& precision) {
    return {precision.activations, precision.power_of_two, precision.activation_fraction_bits};
  }

  /// What the readers of a value ask for: the widest of their types.
  FormatRequest widest_request(ValueId value) const {
    std::optional<FormatRequest> widest;
    const bool only_residual = std::ranges::all_of(
        consumers_[value], [&](int consumer) { return is_residual(graph_.layers[consumer], value); });
    for (const int consumer : consumers_[value]) {
      const Layer& layer = graph_.layers[consumer];
      if (!only_residual && is_residual(layer, value)) continue;
      if (!chosen_[consumer] || (is<op::Recurrent>(layer) && layer.inputs[0] != value)) return {};
      FormatRequest request = request_of(precision(consumer));
      if (only_residual) {
        request.type.bits = std::max(request.type.bits, kFewestCarriedBits);
        request.fraction_bits.reset();
      }
      if (!widest || request.type.bits > widest->type.bits) widest = request;
    }
    return widest.value_or(FormatRequest());
  }

  /// Describes the value's readers, and allows a scale for each channel if all of them can take that.
  void add_readers(ValueId value, FormatRequest& request) const {
    const Shape& shape = graph_.shape(value);
    request.channel_axis = axes_[value];
    if (axes_[value] < 0) return;
    request.positions = element_count(shape) / shape[axes_[value]] / shape[0];
    for (const int consumer : consumers_[value]) {
      const Layer& layer = graph_.layers[consumer];
      const auto* convolution = std::get_if<op::Convolution>(&layer.operation);
      if (is<op::MatMul, op::Recurrent>(layer)) request.channel_axis = -1;
      if (!is<op::Convolution, op::Dense>(layer) || is_residual(layer, value)) continue;
      const op::Weights& weights = *weights_of(layer.operation)[0];
      const bool sums_channels = axes_[value] == (convolution ? 1 : std::ssize(shape) - 1);
      if (!sums_channels || weights.given_format.has_codes()) request.channel_axis = -1;
      request.readers.push_back(
          {weights.tensor.get(), convolution ? convolution->groups : 1, precision(consumer).weights.bits});
    }
    if (request.readers.empty()) request.readers.emplace_back();
  }

  bool keeps_channels(const Layer& layer) const {
    const ValueId from = layer.inputs[0];
    const ValueId to = layer.outputs[0];
    return !is<op::Remap>(layer) && axes_[from] == 1 && axes_[to] == 1 &&
           std::equal(graph_.shape(from).begin(), graph_.shape(from).begin() + 2, graph_.shape(to).begin());
  }

  static bool same_type(const FormatRequest& left, const FormatRequest& right) {
    return left.type == right.type && left.power_of_two == right.power_of_two &&
           left.fraction_bits == right.fraction_bits;
  }

  /// The format that serves a value's readers. Past layers that only move values, it serves theirs.
  Format format_for(ValueId value, FormatRequest request) const {
    if (!request.type.has_codes()) return float_format(request.type);
    bool per_channel = true;
    for (int step = 0; step < kLongestLookAhead && consumers_[value].size() == 1; ++step) {
      const Layer& layer = graph_.layers[consumers_[value][0]];
      const ValueId next = layer.outputs[0];
      if (!moves_values(layer) || leaves_[next] || !same_type(widest_request(next), request)) break;
      per_channel = per_channel && keeps_channels(layer);
      value = next;
    }
    if (per_channel) add_readers(value, request);
    return choose_activation_format(statistics(value), request);
  }

  static bool serves(const Format& format, const FormatRequest& request) {
    if (!request.type.has_codes()) return format == float_format(request.type);
    if (!format.has_codes() || format.bits > request.type.bits) return false;
    if (!request.power_of_two) return true;
    const int fraction_bits = request.fraction_bits.value_or(fraction_bits_of_scale(format.scale(0)));
    return !format.per_channel() && format.zero(0) == 0 && format.scale(0) == scale_of_fraction_bits(fraction_bits);
  }

  InputFormat input_format(int index, size_t slot) {
    const Layer& layer = graph_.layers[index];
    const ValueId value = layer.inputs[slot];
    const Format& stored = result_.stored[value];
    const Format& given = graph_.values[value].given_format;
    const FormatRequest request = request_of(precision(index));
    const bool carried = slot > 0 && !weights_of(layer.operation).empty();
    if (graph_.values[value].constant || exact_[value] || carried) return {stored};
    if (!chosen_[index]) return {given == Format() ? stored : given};
    if (request.type.is_emulated()) return {stored, snap_for(value, request)};
    // Kernels decode any format as they load it, so fp32 arithmetic needs no conversion.
    if (request.type == NumberType() || serves(stored, request)) return {stored};
    if (serves(given, request)) return {given};
    return {format_for(value, request)};
  }

  Activation snap_for(ValueId value, const FormatRequest& request) const {
    // At these widths a spare bit of range costs nothing, and clipping would be the only error left.
    const float magnitude = 2 * magnitude_of(statistics(value));
    const int bits = request.type.bits;
    const float step = scale_of_fraction_bits(request.fraction_bits.value_or(fraction_bits_for(magnitude, bits)));
    return {Activation::Kind::Snap, step, static_cast<float>(step * largest_code(bits))};
  }

  Format hidden_format(int index) const {
    if (!chosen_[index]) return {};
    FormatRequest request{precision(index).activations, precision(index).power_of_two};
    if (!request.type.has_codes()) return float_format(request.type);
    request.type.bits = std::max(request.type.bits, kFewestCarriedBits);
    return choose_activation_format(statistics(graph_.layers[index].outputs[0]), request);
  }

  Format stored_format(int index, ValueId value) const {
    const Layer& layer = graph_.layers[index];
    const LayerFormats& formats = result_.layers[index];
    const Precision& own = formats.precision;
    if (graph_.values[value].given_format != Format()) return graph_.values[value].given_format;
    if (exact_[value] || own.activations.kind == NumberType::Kind::Float32 || own.activations.is_emulated()) return {};

    FormatRequest request = leaves_[value] ? FormatRequest() : widest_request(value);
    if (own.output_shift && own.weight_fraction_bits && own.activation_fraction_bits) {
      const int fraction_bits = *own.weight_fraction_bits + *own.activation_fraction_bits - *own.output_shift;
      return format_for(value, {request.type.has_codes() ? request.type : own.activations, true, fraction_bits});
    }
    const Format& input = formats.inputs[0].format;
    if (moves_values(layer) && (!input.per_channel() || keeps_channels(layer)) && serves(input, request)) return input;
    return format_for(value, request);
  }

  static void resolve_fraction_bits(const Layer& layer, LayerFormats& formats) {
    Precision& precision = formats.precision;
    if (!precision.power_of_two) return;
    const Format& input = formats.inputs[0].format;
    if (input.has_codes()) precision.activation_fraction_bits = fraction_bits_of_scale(input.scale(0));
    if (!is<op::Convolution, op::Dense>(layer) || !precision.weights.is_integer()) {
      precision.output_shift.reset();
    } else if (!precision.weight_fraction_bits) {
      precision.weight_fraction_bits =
          weight_fraction_bits_for(*weights_of(layer.operation)[0]->tensor, precision.weights.bits);
    }
  }

  void resolve_shift(const Layer& layer, LayerFormats& formats) const {
    Precision& precision = formats.precision;
    const Format& output = result_.stored[layer.outputs[0]];
    if (!is<op::Convolution, op::Dense>(layer) || !precision.weight_fraction_bits ||
        !precision.activation_fraction_bits || !serves(output, {NumberType::integer(16), true})) {
      return;
    }
    precision.output_shift =
        *precision.weight_fraction_bits + *precision.activation_fraction_bits - fraction_bits_of_scale(output.scale(0));
  }

  const Graph& graph_;
  const Recipe& recipe_;
  std::vector<std::vector<int>> consumers_;
  std::vector<bool> leaves_;
  std::vector<bool> exact_;
  std::vector<std::string> keys_;
  std::vector<int> axes_;
  std::vector<bool> chosen_;  ///< for each layer, whether the recipe names it
  EdgeFormats result_;
};

}  // namespace

EdgeFormats assign_formats(const Graph& graph, const Recipe& recipe) {
  return FormatAssignment(graph, recipe).assign();
}

}  // namespace layerscope
