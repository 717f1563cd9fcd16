#include "engine/simulate/workload.h"

#include <algorithm>

#include "engine/graph/cost.h"
#include "engine/graph/error.h"

namespace layerscope {
namespace {

/// ALU steps for a division, root or exponential by a short series.
constexpr int64_t kSeriesSteps = 8;

/// Fills in a workload's positions and arithmetic.
class WorkloadRules {
 public:
  WorkloadRules(const Graph& graph, const Layer& layer, Workload& work)
      : graph_(graph),
        layer_(layer),
        x_(graph.shape(layer.inputs[0])),
        y_(graph.shape(layer.outputs[0])),
        work_(work) {}

  void operator()(const op::Convolution& convolution) {
    lay_out_window(convolution.window, convolution.transposed);
    work_.groups = convolution.groups;
    set_product(x_[1] / convolution.groups, y_[1] / convolution.groups);
    add_epilogue(convolution.activation);
  }

  void operator()(const op::Dense& dense) {
    lay_out_list(element_count(y_) / y_.back());
    set_product(x_.back(), y_.back());
    add_epilogue(dense.activation);
  }

  void operator()(const op::MatMul& /*product*/) {
    work_.planes = element_count(std::span(y_).first(y_.size() - 2));
    lay_out_list(y_[y_.size() - 2]);
    set_product(x_.back(), y_.back());
    work_.weights = work_.activations;
    work_.computed_weights = true;
    work_.steps_per_result = work_.scalars = 1;
  }

  void operator()(const op::Recurrent& cell) {
    work_.planes = x_[0];
    lay_out_list(x_[1]);
    set_product(x_[2] + y_[2], y_[2] * cell.gate_count());
    // Each gate adds its bias, is activated, and is multiplied into the state.
    work_.steps_per_result = 3 + std::max(activate(cell.gate), activate(cell.candidate));
    work_.scalars = 4 * work_.outputs;
    work_.sequential = true;
  }

  void operator()(const op::Pool& pool) {
    lay_out_window(pool.window, false);
    work_.groups = y_[1];
    work_.steps_per_input = 1;
    work_.steps_per_result = pool.kind == op::Pool::Kind::Average ? 1 : 0;
    work_.scatters = element_count(pool.window.stride) > 1;
  }

  void operator()(const op::Interpolate& interpolate) { for_each_element(1 << interpolate.positions.size(), 1, 0); }
  void operator()(const op::Elementwise& binary) {
    const bool slow = binary.kind == op::Elementwise::Kind::Divide || binary.kind == op::Elementwise::Kind::Power;
    for_each_element(2, 0, (slow ? kSeriesSteps : 1) + activate(binary.activation));
  }
  void operator()(const op::Activate& layer) { for_each_element(1, 0, activate(layer.activation)); }
  void operator()(const op::ScaleShift& affine) {
    for_each_element(1, 0, 1 + activate(affine.activation));
    work_.scalars = 2 * std::ssize(affine.scale);
  }
  void operator()(const op::Convert& /*convert*/) { for_each_element(1, 0, 1); }
  void operator()(const op::Lrn& lrn) { for_each_element(1, 0, lrn.size + 1 + look_up()); }
  /// A plugin says only how much work there is, so the ALUs do all of it, spread evenly over the results.
  void operator()(const op::Custom& /*custom*/) {
    const Cost cost = cost_of(graph_, layer_);
    for_each_element(std::ssize(layer_.inputs), 0, ceil_div(cost.macs + cost.other_operations, element_count(y_)));
    work_.macs = 0;
  }

  void operator()(const op::Reduce& reduce) { along_fibres(reduce, 1); }
  /// A maximum and a sum; then a subtraction, an exponential and a product.
  void operator()(const op::Softmax& softmax) { along_fibres(softmax, 4 + look_up()); }
  /// A mean and a variance; then a subtraction, a product and the gain.
  void operator()(const op::LayerNorm& norm) {
    along_fibres(norm, 5);
    work_.scalars = 2 * std::ssize(norm.gain);
  }

  void operator()(const op::Concat& /*concat*/) { for_each_element(1, 0, 0); }
  void operator()(const op::Gather& /*gather*/) { move_by_address(true); }
  void operator()(const op::Remap& remap) {
    move_by_address(!std::ranges::is_sorted(remap.axes, {}, &op::Remap::Axis::source));
  }
  /// Only a change of the innermost lengths puts values on other cores.
  void operator()(const op::Reshape& /*reshape*/) {
    move_by_address(false);
    const auto without_ones = [](Shape shape) {
      std::erase(shape, 1);
      return shape;
    };
    if (without_ones(x_) == without_ones(y_)) work_.kind = Workload::Kind::Free;
  }

 private:
  /// Up to 8 bits, a smooth function is one step in a table.
  int64_t look_up() {
    ++work_.lookup_tables;
    return work_.activations.is_integer() && work_.activations.bits <= 8 ? 1 : kSeriesSteps;
  }

  int64_t activate(const Activation& activation) {
    using enum Activation::Kind;
    constexpr std::array kOneStep{Clamp, Abs, Sign, Floor, Ceil, Round, Not};
    constexpr std::array kPiecewiseLinear{LeakyRelu, HardSigmoid, HardSwish, Snap};
    if (activation.kind == None) return 0;
    if (std::ranges::count(kOneStep, activation.kind) > 0) return 1;
    return std::ranges::count(kPiecewiseLinear, activation.kind) > 0 ? std::min<int64_t>(3, look_up()) : look_up();
  }

  void lay_out_list(int64_t positions) { work_.axes[2] = {positions, positions}; }

  /// A column of pixels would leave all other columns of an array idle, so it counts as a list.
  void turn_column_into_list() {
    if (work_.axes[2].input == 1) std::swap(work_.axes[1], work_.axes[2]);
  }

  void lay_out_window(const op::Window& window, bool transposed) {
    work_.planes = y_[0];
    work_.axes = window_axes(window, transposed, x_, y_);
    turn_column_into_list();
  }

  void set_product(int64_t inputs, int64_t outputs) {
    work_.kind = Workload::Kind::Product;
    work_.inputs = inputs;
    work_.outputs = outputs;
  }

  /// One step adds the bias and rescales, and another adds a residual.
  void add_epilogue(const Activation& activation) {
    work_.residual = layer_.inputs.size() > 1;
    work_.steps_per_result = std::ssize(layer_.inputs) + activate(activation);
    work_.scalars = 2 * work_.groups * work_.outputs;
  }

  /// Maps keep their pixels on the cores. Other tensors are lists, with their last axis for channels.
  void for_each_element(int64_t operands, int64_t steps_per_input, int64_t steps_per_result) {
    if (y_.size() > 3) {
      work_.groups = y_[1];
      for (size_t axis = 1; axis <= 2; ++axis) work_.axes[axis] = {y_.end()[axis - 3], y_.end()[axis - 3]};
      work_.planes = element_count(y_) / (work_.groups * work_.positions());
      turn_column_into_list();
    } else {
      work_.groups = y_.empty() ? 1 : y_.back();
      lay_out_list(element_count(y_) / work_.groups);
    }
    work_.inputs = operands;
    work_.steps_per_input = steps_per_input;
    work_.steps_per_result = steps_per_result;
  }

  /// Each position is one fibre: the elements that are reduced together.
  template <typename Reduction>
  void along_fibres(const Reduction& axes, int64_t steps_per_input) {
    work_.inputs = element_count(std::span(x_).first(axes.last_axis + 1).subspan(axes.first_axis));
    lay_out_list(element_count(x_) / work_.inputs);
    work_.steps_per_input = steps_per_input;
    work_.steps_per_result = 1;
  }

  void move_by_address(bool reorders) {
    for_each_element(1, 0, 0);
    work_.scatters = true;
    work_.reorders = reorders;
    work_.input_values = std::min(work_.input_values, element_count(y_));
  }

  const Graph& graph_;
  const Layer& layer_;
  const Shape& x_;
  const Shape& y_;
  Workload& work_;
};

/// For each value, the width of its widest reader; 0 if no layer reads it.
std::vector<int> widest_readers(const Graph& graph, std::span<const Precision> precisions) {
  std::vector<int> bits(graph.values.size());
  for (size_t index = 0; index < graph.layers.size(); ++index) {
    for (const ValueId input : graph.layers[index].inputs) {
      bits[input] = std::max(bits[input], precisions[index].activations.bits);
    }
  }
  return bits;
}

/// The network's inputs and outputs lie in DDR. A layer that does nothing leaves that to its neighbour.
void mark_off_chip(const Graph& graph, std::vector<LayerWork>& layers) {
  std::vector<bool> outside = graph.leaves();
  for (size_t index = layers.size(); index-- > 0;) {
    const Layer& layer = graph.layers[index];
    Workload& work = layers[index].work;
    work.output_off_chip = outside[layer.outputs[0]];
    if (work.kind == Workload::Kind::Free && work.output_off_chip) outside[layer.inputs[0]] = true;
  }
  const std::vector<int> producers = graph.producers();
  for (size_t index = 0; index < layers.size(); ++index) {
    const int source = producers[graph.layers[index].inputs[0]];
    layers[index].work.input_off_chip =
        source < 0 || (layers[source].work.kind == Workload::Kind::Free && layers[source].work.input_off_chip);
  }
}

}  // namespace

std::array<WindowAxis, 3> window_axes(const op::Window& window, bool transposed, const Shape& input,
                                      const Shape& output) {
  std::array<WindowAxis, 3> axes;
  const size_t count = window.kernel.size();
  for (size_t index = 0; index < count; ++index) {
    WindowAxis& axis = axes[axes.size() - count + index];
    axis = {0, output[index + 2], window.kernel[index], transposed ? 1 : window.stride[index], window.dilation[index]};
    const int64_t padded = transposed ? 0 : input[index + 2] + window.pad_begin[index] + window.pad_end[index];
    axis.input = std::max(padded, (axis.output - 1) * axis.stride + axis.reach());
  }
  return axes;
}

std::vector<LayerWork> workloads_of(const Graph& graph, std::span<const Precision> precisions) {
  if (precisions.size() != graph.layers.size()) {
    refuse(precisions.size(), " precisions do not fit ", graph.layers.size(), " layers");
  }
  const std::vector<int> reader_bits = widest_readers(graph, precisions);
  std::vector<LayerWork> layers;
  layers.reserve(graph.layers.size());
  for (size_t index = 0; index < graph.layers.size(); ++index) {
    const Layer& layer = graph.layers[index];
    const bool has_weights = !weights_of(layer.operation).empty();
    Workload work{.weights = has_weights ? precisions[index].weights : precisions[index].activations,
                  .activations = precisions[index].activations,
                  .macs = cost_of(graph, layer).macs};
    const bool one_operand = has_weights || std::holds_alternative<op::MatMul>(layer.operation);
    for (const ValueId input : std::span(layer.inputs).first(one_operand ? 1 : layer.inputs.size())) {
      work.input_values += element_count(graph.shape(input));
    }
    std::visit(WorkloadRules(graph, layer, work), layer.operation);

    const ValueId output = layer.outputs[0];
    const int bits = reader_bits[output] > 0 ? reader_bits[output] : work.activations.bits;
    work.result_bits = ceil_div(element_count(graph.shape(output)) * bits, work.results());
    layers.push_back({layer.name, work});
  }
  mark_off_chip(graph, layers);
  return layers;
}

}  // namespace layerscope
