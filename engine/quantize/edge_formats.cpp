#include "engine/quantize/edge_formats.h"

#include <algorithm>

#include "engine/graph/error.h"
#include "engine/quantize/fixed_point.h"
#include "engine/quantize/headroom.h"
#include "engine/quantize/weight_rounding.h"

namespace layerscope {
namespace {

/// Residuals and recurrent states accumulate their rounding errors, and no multiplication gets faster for them.
constexpr int kFewestCarriedBits = 8;
constexpr int kLongestLookAhead = 16;
/// About what is left of 8-bit weights once their Winograd transform has to fit a byte.
constexpr int kWinogradBits = 7;
constexpr size_t kFormatsRemembered = 16;

template <typename... Operations>
bool is(const Layer& layer) {
  return (std::holds_alternative<Operations>(layer.operation) || ...);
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
  FormatAssignment(const Graph& graph, const Recipe& recipe, FormatCache& cache)
      : graph_(graph),
        recipe_(recipe),
        cache_(cache),
        consumers_(graph.consumers()),
        leaves_(graph.leaves()),
        exact_(exact_values(graph)),
        keys_(tensor_keys(graph)),
        axes_(channel_axes(graph)) {
    for (const Value& value : graph.values) result_.stored.push_back(value.given_format);
    for (const Port& input : graph.inputs) result_.stored[input.value] = {};
    for (const State& state : graph.states) result_.stored[state.previous] = {};
    for (const Layer& layer : graph.layers) {
      LayerFormats& formats = result_.layers.emplace_back(LayerFormats{precision_of(graph, recipe, layer)});
      formats.precision.winograd = formats.precision.winograd && suits_winograd(layer);
      if (const auto found = recipe.fitted.find(layer.name); found != recipe.fitted.end())
        formats.fitted = found->second;
      chosen_.push_back(recipe.layers.contains(layer.name));
      headroom_.push_back(headroom_of(layer, formats.precision));
    }
  }

  EdgeFormats assign() && {
    for (int index = 0; index < std::ssize(graph_.layers); ++index) {
      const Layer& layer = graph_.layers[index];
      LayerFormats& formats = result_.layers[index];
      formats.input_statistics = find_statistics(layer.inputs[0]);
      formats.statistics_axis = axes_[layer.inputs[0]];
      for (size_t slot = 0; slot < layer.inputs.size(); ++slot) formats.inputs.push_back(input_format(index, slot));
      if (is<op::Recurrent>(layer)) formats.hidden = hidden_format(index);
      resolve_fraction_bits(layer, headroom_[index], formats);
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

  FormatRequest request_of(int layer) const {
    const Precision& own = precision(layer);
    return {own.activations, own.power_of_two, own.activation_fraction_bits, headroom_[layer]};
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
      FormatRequest request = request_of(consumer);
      if (only_residual) {
        request.type.bits = std::max(request.type.bits, kFewestCarriedBits);
        request.fraction_bits.reset();
        request.headroom = 0;
      }
      if (!widest || request.type.bits > widest->type.bits) widest = request;
      if (request.type == widest->type) widest->headroom = std::max(widest->headroom, request.headroom);
    }
    return widest.value_or(FormatRequest());
  }

  /// Describes the value's readers, and allows a scale for each channel if all of them can take that.
  void add_readers(ValueId value, FormatRequest& request) const {
    const Shape& shape = graph_.shape(value);
    request.channel_axis = axes_[value];
    if (axes_[value] < 0) return;
    for (const int consumer : consumers_[value]) {
      const Layer& layer = graph_.layers[consumer];
      const auto* convolution = std::get_if<op::Convolution>(&layer.operation);
      if (is<op::MatMul, op::Recurrent>(layer)) request.channel_axis = -1;
      if (!is<op::Convolution, op::Dense>(layer) || is_residual(layer, value)) {
        request.readers.push_back({.adds_channels = is_residual(layer, value)});
        continue;
      }
      const op::Weights& weights = *weights_of(layer.operation)[0];
      const bool sums_channels = axes_[value] == (convolution ? 1 : std::ssize(shape) - 1);
      if (!sums_channels || weights.given_format.has_codes()) request.channel_axis = -1;
      const Precision& own = precision(consumer);
      const int bits = own.weights.has_codes() ? std::min(own.weights.bits, own.winograd ? kWinogradBits : 16) : 32;
      request.readers.push_back({weights.tensor.get(), convolution ? convolution->groups : 1, bits});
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

  Format choose(ValueId value, FormatRequest request, bool per_channel) const {
    const ChannelStatistics& seen = statistics(value);
    request.method = recipe_.range_method;
    request.stand_in = recipe_.calibration->stand_in;
    if (const auto set = recipe_.ranges.find(keys_[value]); set != recipe_.ranges.end()) request.range = set->second;
    if (per_channel) add_readers(value, request);
    return cache_.choose(recipe_, value, seen, request);
  }

  /// The part of a concatenation's format that belongs to one of its inputs.
  Format slice_for(ValueId value, const Layer& concat, Format whole) const {
    const int axis = std::get<op::Concat>(concat.operation).axis;
    if (!whole.per_channel() || whole.axis != axis) return whole;
    int64_t first = 0;
    for (size_t slot = 0; concat.inputs[slot] != value; ++slot) first += graph_.shape(concat.inputs[slot])[axis];
    const int64_t end = first + graph_.shape(value)[axis];
    return Format::integer(whole.lowest, whole.highest, {whole.scales.begin() + first, whole.scales.begin() + end},
                           {whole.zeros.begin() + first, whole.zeros.begin() + end}, axis);
  }

  /// The format that serves a value's readers. Past layers that only move or join values, it serves theirs.
  Format format_for(ValueId value, const FormatRequest& request, bool per_channel = true, int depth = 0) const {
    if (!request.type.has_codes()) return float_format(request.type);
    if (depth == kLongestLookAhead || consumers_[value].size() != 1 || recipe_.ranges.contains(keys_[value])) {
      return choose(value, request, per_channel);
    }
    const Layer& layer = graph_.layers[consumers_[value][0]];
    const ValueId next = layer.outputs[0];
    const bool joins = is<op::Concat>(layer) && axes_[value] == axes_[next];
    FormatRequest later = widest_request(next);
    if (!(joins || moves_values(layer)) || leaves_[next] || !same_type(later, request)) {
      return choose(value, request, per_channel);
    }
    later.headroom = std::max(later.headroom, request.headroom);
    if (joins) return slice_for(value, layer, format_for(next, later, per_channel, depth + 1));
    return format_for(next, later, per_channel && keeps_channels(layer), depth + 1);
  }

  static bool serves(const Format& format, const FormatRequest& request) {
    if (!request.type.has_codes()) return format == float_format(request.type);
    if (!format.has_codes() || format.bits > request.type.bits - request.headroom) return false;
    if (!request.power_of_two) return true;
    // Signed codes with a scale for each channel come only from fixed point that the planner chose.
    if (format.per_channel() && format.lowest < 0 && request.headroom > 0) return !request.fraction_bits;
    const int fraction_bits = request.fraction_bits.value_or(fraction_bits_of_scale(format.scale(0)));
    return !format.per_channel() && format.zero(0) == 0 && format.scale(0) == scale_of_fraction_bits(fraction_bits);
  }

  InputFormat input_format(int index, size_t slot) {
    const Layer& layer = graph_.layers[index];
    const ValueId value = layer.inputs[slot];
    const Format& stored = result_.stored[value];
    const Format& given = graph_.values[value].given_format;
    const FormatRequest request = request_of(index);
    const bool carried = slot > 0 && !weights_of(layer.operation).empty();
    if (const auto probed = recipe_.probed.find(value); probed != recipe_.probed.end()) return {probed->second};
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
    const float magnitude = 2 * seen_range(statistics(value)).magnitude();
    const int bits = request.type.bits;
    const float step = scale_of_fraction_bits(request.fraction_bits.value_or(fraction_bits_for(magnitude, bits)));
    return {Activation::Kind::Snap, step, static_cast<float>(step * largest_code(bits))};
  }

  Format hidden_format(int index) const {
    if (!chosen_[index]) return {};
    FormatRequest request{precision(index).activations, precision(index).power_of_two};
    if (!request.type.has_codes()) return float_format(request.type);
    request.type.bits = std::max(request.type.bits, kFewestCarriedBits);
    return choose(graph_.layers[index].outputs[0], request, false);
  }

  /// Between layers that users made integer, an fp16 file's own type would only add a conversion.
  bool keeps_given_format(int index, ValueId value) const {
    const Format& given = graph_.values[value].given_format;
    if (given == Format()) return false;
    return given.has_codes() || !chosen_[index] || !precision(index).activations.has_codes() || leaves_[value] ||
           exact_[value] || !widest_request(value).type.has_codes();
  }

  Format stored_format(int index, ValueId value) const {
    const Layer& layer = graph_.layers[index];
    const LayerFormats& formats = result_.layers[index];
    const Precision& own = formats.precision;
    if (const auto probed = recipe_.probed.find(value); probed != recipe_.probed.end()) return probed->second;
    if (keeps_given_format(index, value)) return graph_.values[value].given_format;
    if (exact_[value] || own.activations.kind == NumberType::Kind::Float32 || own.activations.is_emulated()) return {};

    FormatRequest request = leaves_[value] ? FormatRequest() : widest_request(value);
    if (own.output_shift && own.weight_fraction_bits && own.activation_fraction_bits) {
      const int fraction_bits = *own.weight_fraction_bits + *own.activation_fraction_bits - *own.output_shift;
      return format_for(
          value, {request.type.has_codes() ? request.type : own.activations, true, fraction_bits, request.headroom});
    }
    const Format& input = formats.inputs[0].format;
    if (moves_values(layer) && !recipe_.ranges.contains(keys_[value]) &&
        (!input.per_channel() || keeps_channels(layer)) && serves(input, request))
      return input;
    return format_for(value, request);
  }

  static void resolve_fraction_bits(const Layer& layer, int headroom, LayerFormats& formats) {
    Precision& precision = formats.precision;
    if (!precision.power_of_two) return;
    const Format& input = formats.inputs[0].format;
    if (input.has_codes() && !input.per_channel())
      precision.activation_fraction_bits = fraction_bits_of_scale(input.scale(0));
    if (!is<op::Convolution, op::Dense>(layer) || !precision.weights.is_integer()) {
      precision.output_shift.reset();
      return;
    }
    const bool fixed = precision.activations.kind == NumberType::Kind::Fixed16;
    if (fixed) precision.headroom = headroom;
    if (precision.weight_fraction_bits) return;
    precision.weight_fraction_bits =
        headroom > 0 && precision.weights == precision.activations
            ? weight_fraction_bits_within(layer, input.bits)
            : weight_fraction_bits_for(*weights_of(layer.operation)[0]->tensor, precision.weights.bits);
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
  FormatCache& cache_;
  std::vector<std::vector<int>> consumers_;
  std::vector<bool> leaves_;
  std::vector<bool> exact_;
  std::vector<std::string> keys_;
  std::vector<int> axes_;
  std::vector<bool> chosen_;  ///< for each layer, whether the recipe names it
  std::vector<int> headroom_;
  EdgeFormats result_;
};

}  // namespace

bool moves_values(const Layer& layer) {
  if (const auto* pool = std::get_if<op::Pool>(&layer.operation)) return pool->kind == op::Pool::Kind::Max;
  if (const auto* remap = std::get_if<op::Remap>(&layer.operation)) return remap->fill == 0;
  return is<op::Reshape>(layer);
}

bool is_residual(const Layer& layer, ValueId value) {
  return is<op::Convolution, op::Dense>(layer) && layer.inputs[0] != value;
}

const Format& FormatCache::choose(const Recipe& recipe, ValueId value, const ChannelStatistics& statistics,
                                  const FormatRequest& request) {
  if (calibration_ != recipe.calibration) chosen_.clear();
  calibration_ = recipe.calibration;
  auto& known = chosen_[value];
  for (const auto& [earlier, format] : known) {
    if (earlier == request) return format;
  }
  if (known.size() == kFormatsRemembered) known.erase(known.begin());
  return known.emplace_back(request, choose_activation_format(statistics, request)).second;
}

EdgeFormats assign_formats(const Graph& graph, const Recipe& recipe, FormatCache& cache) {
  return FormatAssignment(graph, recipe, cache).assign();
}

EdgeFormats assign_formats(const Graph& graph, const Recipe& recipe) {
  FormatCache cache;
  return assign_formats(graph, recipe, cache);
}

}  // namespace layerscope
