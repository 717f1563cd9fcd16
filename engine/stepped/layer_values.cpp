#include "engine/stepped/layer_values.h"

#include <layerscope/activations.h>
#include <layerscope/arithmetic.h>
#include <layerscope/weights.h>

#include "engine/arrays/permute.h"
#include "engine/stepped/numbers.h"
#include "engine/stepped/recurrent_values.h"

namespace layerscope::stepped {
namespace {

constexpr Reducer kLargest{-kit::kInfinity, [](double a, double b) { return std::max(a, b); }};
constexpr Reducer kSmallest{kit::kInfinity, [](double a, double b) { return std::min(a, b); }};
constexpr Reducer kMultiplied{1, [](double a, double b) { return a * b; }};

/// Lays each kind of layer out for a machine, and finishes its sums as docs/operations.md defines.
class ValueRules {
 public:
  ValueRules(const Executor& executor, const Node& node, const Workload& work, const Machine& machine)
      : executor_(executor),
        node_(node),
        layer_(node.operation->layer),
        work_(work),
        machine_(machine),
        x_(stored_tensor(executor, node.inputs[0])),
        y_(stored_tensor(executor, node.outputs[0])) {}

  bool exact = true;

  /// Empty for a kind that machines do not compute.
  std::vector<float> operator()(const op::Convolution& convolution) {
    const ls_convolution& layer = layer_.as.convolution;
    exact = kit::has_codes(layer.product.weights);
    Operands operands{padded(input(0, exact), layer.window,
                             window_axes(convolution.window, convolution.transposed, x_.shape, y_.shape),
                             {layer.padding, convolution.transposed}),
                      unpacked(layer.product.weights)};
    for (auto taps = operands.weights.begin(); convolution.transposed && taps != operands.weights.end();
         taps += work_.taps()) {
      std::reverse(taps, taps + work_.taps());
    }
    return with_epilogue(machine_(work_, operands), layer.product, layer.epilogue, 1);
  }

  std::vector<float> operator()(const op::Dense& /*dense*/) {
    const ls_dense& layer = layer_.as.dense;
    exact = kit::has_codes(layer.product.weights);
    const std::vector<double> sums = multiply_rows(input(0, exact).values, unpacked(layer.product.weights));
    return with_epilogue(sums, layer.product, layer.epilogue, static_cast<int>(y_.shape.size()) - 1);
  }

  std::vector<float> operator()(const op::MatMul& /*product*/) {
    const Format& second = stored_tensor(executor_, node_.inputs[1]).format;
    exact = x_.format.has_codes() && second.has_codes();
    const auto in_every_plane = [&](const Tensor& matrices) {
      Shape shape = y_.shape;
      std::copy(matrices.shape.end() - 2, matrices.shape.end(), shape.end() - 2);
      return repeated_to(matrices, shape);
    };
    const Tensor right{{work_.planes, work_.inputs, work_.outputs}, in_every_plane(input(1, exact))};
    const float scale = exact ? x_.format.scale(0) * second.scale(0) : 1;
    return finished(multiply_rows(in_every_plane(input(0, exact)), permuted(right, {0, 2, 1}).values),
                    [&](int64_t /*element*/, float sum) { return sum * scale; });
  }

  std::vector<float> operator()(const op::Recurrent& /*cell*/) {
    exact = kit::has_codes(layer_.as.recurrent.input.weights) && kit::has_codes(layer_.as.recurrent.hidden.weights);
    const std::vector<float> states = recurrent_values(executor_, node_, work_, machine_);
    return finished({states.begin(), states.end()}, [](int64_t /*element*/, float state) { return state; });
  }

  std::vector<float> operator()(const op::Pool& pool) {
    const bool sums = pool.kind != op::Pool::Kind::Max;
    const bool as_codes = sums && has_one_scale_over(2, static_cast<int>(x_.shape.size()) - 1);
    exact = !sums || as_codes;
    const Reducer reducer = sums ? Reducer() : kLargest;
    const auto axes = window_axes(pool.window, false, x_.shape, y_.shape);
    const Operands operands{
        padded(input(0, as_codes), layer_.as.pool.window, axes, {.fill = static_cast<float>(reducer.start)}),
        {},
        reducer};
    return finished(machine_(work_, operands), [&](int64_t element, float sum) {
      if (as_codes) sum *= input_scale(element);
      return pool.kind == op::Pool::Kind::Average ? sum / static_cast<float>(counted_taps(element)) : sum;
    });
  }

  std::vector<float> operator()(const op::Reduce& reduce) {
    using enum op::Reduce::Kind;
    const bool sums = reduce.kind == Sum || reduce.kind == Mean;
    if (!sums && reduce.kind != Max && reduce.kind != Min) return {};
    const bool as_codes = sums && has_one_scale_over(reduce.first_axis, reduce.last_axis);
    exact = !sums || as_codes;
    const int64_t inner = element_count(std::span(x_.shape).subspan(reduce.last_axis + 1));
    const Tensor fibres{{work_.positions() / inner, work_.inputs, inner}, input(0, as_codes).values};
    const Reducer reducer = sums ? Reducer() : (reduce.kind == Max ? kLargest : kSmallest);
    return finished(machine_(work_, {permuted(fibres, {1, 0, 2}).values, {}, reducer}),
                    [&](int64_t element, float sum) {
                      if (as_codes) sum *= input_scale(element);
                      return reduce.kind == Mean ? sum / static_cast<float>(work_.inputs) : sum;
                    });
  }

  std::vector<float> operator()(const op::Elementwise& binary) {
    using enum op::Elementwise::Kind;
    Operands operands;
    if (binary.kind == Multiply) {
      operands.reducer = kMultiplied;
    } else if (binary.kind == Max || binary.kind == Min) {
      operands.reducer = binary.kind == Max ? kLargest : kSmallest;
    } else if (binary.kind != Add && binary.kind != Subtract) {
      return {};
    }
    Tensor both{{2, work_.planes * work_.groups, work_.positions()}, repeated_to(input(0, false), y_.shape)};
    for (const float value : repeated_to(input(1, false), y_.shape)) {
      both.values.push_back(binary.kind == Subtract ? -value : value);
    }
    operands.inputs = permuted(both, {1, 0, 2}).values;
    return finished(machine_(work_, operands), [&](int64_t /*element*/, float value) {
      return kit::activate(layer_.as.elementwise.activation, value);
    });
  }

  std::vector<float> operator()(const op::Activate& /*activate*/) {
    return finished(passed_through(),
                    [&](int64_t /*element*/, float x) { return kit::activate(layer_.as.activate, x); });
  }

  std::vector<float> operator()(const op::ScaleShift& /*affine*/) {
    const ls_scale_shift& layer = layer_.as.scale_shift;
    const AxisIndex entry_of(y_.shape, layer.count > 1 ? layer.axis : 0);
    return finished(passed_through(), [&](int64_t element, float x) {
      const int64_t entry = layer.count > 1 ? entry_of(element) : 0;
      return kit::activate(layer.activation, x * layer.scale[entry] + layer.shift[entry]);
    });
  }

  std::vector<float> operator()(const op::Convert& /*convert*/) {
    return finished(passed_through(), [](int64_t /*element*/, float x) { return x; });
  }

  template <typename Other>
  std::vector<float> operator()(const Other& /*operation*/) {
    return {};
  }

 private:
  Tensor input(size_t slot, bool as_codes) const { return read_tensor(executor_, node_.inputs[slot], as_codes); }
  std::vector<double> passed_through() const { return machine_(work_, {input(0, false).values}); }

  bool has_one_scale_over(int first_axis, int last_axis) const {
    return x_.format.has_codes() &&
           (!x_.format.per_channel() || x_.format.axis < first_axis || x_.format.axis > last_axis);
  }

  /// For an output element, where the input's scales run along an axis that both share.
  float input_scale(int64_t element) const {
    return x_.format.scale(x_.format.per_channel() ? AxisIndex(y_.shape, x_.format.axis)(element) : 0);
  }

  int64_t counted_taps(int64_t element) const {
    const auto rank = static_cast<int>(y_.shape.size());
    int64_t taps = 1;
    for (int axis = 2; axis < rank; ++axis) {
      taps *= kit::counted_taps(layer_.as.pool, axis + 3 - rank, AxisIndex(y_.shape, axis)(element), x_.shape[axis]);
    }
    return std::max<int64_t>(taps, 1);
  }

  /// Matrices have their channels last, and machines have them first.
  std::vector<double> multiply_rows(std::vector<float> rows, std::vector<float> weights) const {
    const int64_t count = work_.positions();
    const std::vector<double> sums = machine_(
        work_,
        {permuted({{work_.planes, count, work_.inputs}, std::move(rows)}, {0, 2, 1}).values, std::move(weights)});
    std::vector<double> by_row(sums.size());
    for (int64_t index = 0; index < std::ssize(sums); ++index) {
      const int64_t row = index / work_.outputs;
      by_row[index] = sums[(row / count * work_.outputs + index % work_.outputs) * count + row % count];
    }
    return by_row;
  }

  /// Rounds `result(element, sum)` to the output's format.
  std::vector<float> finished(const std::vector<double>& sums,
                              const std::function<float(int64_t, float)>& result) const {
    const ls_format format = describe(y_.format);
    const AxisIndex channel_of(y_.shape, y_.format.per_channel() ? y_.format.axis : 0);
    std::vector<float> values(sums.size());
    for (int64_t element = 0; element < std::ssize(sums); ++element) {
      values[element] = rounded(format, channel_of(element), result(element, static_cast<float>(sums[element])),
                                layer_.operation == LS_CONVERT);
    }
    return values;
  }

  std::vector<float> with_epilogue(const std::vector<double>& sums, const ls_product& product,
                                   const ls_epilogue& epilogue, int channel_axis) const {
    const std::vector<float> residual = work_.residual ? input(1, true).values : std::vector<float>();
    Format in_steps = y_.format;
    std::ranges::fill(in_steps.scales, 1.0F);
    const ls_format format = describe(in_steps);
    const AxisIndex channel_of(y_.shape, channel_axis);
    std::vector<float> values(sums.size());
    for (int64_t element = 0; element < std::ssize(sums); ++element) {
      const int64_t channel = channel_of(element);
      float value = scaled(product, channel, sums[element]);
      if (work_.residual) value += residual[element] * epilogue.residual_multiplier[channel];
      value = kit::activate(epilogue.activation, value);
      if (epilogue.output_multiplier != nullptr) value *= epilogue.output_multiplier[channel];
      if (std::isnan(value) && in_steps.has_codes()) value = epilogue.low[channel];
      value = rounded(format, channel,
                      kit::Math<kit::ScalarMath>::clamp(value, epilogue.low[channel], epilogue.high[channel]));
      values[element] = in_steps.has_codes() ? value * y_.format.scale(channel) : value;
    }
    return values;
  }

  const Executor& executor_;
  const Node& node_;
  const ls_layer& layer_;
  const Workload& work_;
  const Machine& machine_;
  const StoredTensor& x_;
  const StoredTensor& y_;
};

}  // namespace

std::optional<LayerValues> layer_values(const Executor& executor, const Node& node, const Workload& work,
                                        const Machine& machine) {
  ValueRules rules(executor, node, work, machine);
  std::vector<float> simulated = std::visit(rules, executor.plan().model->graph.layers[node.layer].operation);
  if (simulated.empty()) return std::nullopt;
  const Format& format = stored_tensor(executor, node.outputs[0]).format;
  return LayerValues{std::move(simulated), read_tensor(executor, node.outputs[0], false).values, rules.exact,
                     format.has_codes() ? std::ranges::max(format.scales) : 0};
}

}  // namespace layerscope::stepped
