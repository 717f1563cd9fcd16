#include "engine/simulate/workload.h"

#include <algorithm>

#include "engine/graph/cost.h"

namespace layerscope {
namespace {

/// ALU steps for a division, root or exponential by a short series.
constexpr double kSeriesSteps = 8;

double series_steps(const NumberType& type) {
  const bool fits_lookup_table = type.is_integer() && type.bits <= 8;
  return fits_lookup_table ? 1 : kSeriesSteps;
}

double activation_steps(const Activation& activation, const NumberType& type) {
  using enum Activation::Kind;
  switch (activation.kind) {
    case None:
      return 0;
    case Clamp:
    case Abs:
    case Sign:
    case Floor:
    case Ceil:
    case Round:
    case Not:
      return 1;
    case LeakyRelu:
    case HardSigmoid:
    case HardSwish:
    case Snap:
      return std::min(3.0, series_steps(type));
    default:
      return series_steps(type);
  }
}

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
    lay_out_map(y_);
    const int64_t results = element_count(y_);
    work_.depth = (cost_of(graph_, layer_).macs + results - 1) / results;
    work_.window_inputs = static_cast<double>(work_.depth * convolution.groups);
    work_.shared_inputs = convolution.transposed ? std::max(0.0, work_.window_inputs - static_cast<double>(x_[1]))
                                                 : shared_by(convolution.window);
    finish_product(convolution.activation);
  }

  void operator()(const op::Dense& dense) {
    lay_out_product(1, x_.back(), y_.back());
    finish_product(dense.activation);
  }

  void operator()(const op::MatMul& /*product*/) {
    lay_out_product(element_count(std::span(y_).first(y_.size() - 2)), x_.back(), y_.back());
    work_.weights = work_.activations;
    work_.operations = 1;
  }

  void operator()(const op::Recurrent& cell) {
    lay_out_product(x_[0], x_[2] + y_[2], y_[2]);
    work_.channels *= cell.gate_count();
    // Each gate adds its bias, is activated, and is multiplied into the state.
    work_.operations = 3 + std::max(steps(cell.gate), steps(cell.candidate));
    work_.sequential = true;
  }

  void operator()(const op::Pool& pool) {
    lay_out_map(y_);
    work_.operations = static_cast<double>(element_count(pool.window.kernel));
    work_.shared_inputs = shared_by(pool.window);
  }

  void operator()(const op::Interpolate& interpolate) {
    lay_out_map(y_);
    const int corners = 1 << interpolate.positions.size();
    work_.operations = corners;
    work_.shared_inputs = static_cast<double>(x_[1] * (corners - 1));
  }

  void operator()(const op::Elementwise& binary) {
    const bool slow = binary.kind == op::Elementwise::Kind::Divide || binary.kind == op::Elementwise::Kind::Power;
    for_each_element((slow ? kSeriesSteps : 1) + steps(binary.activation));
  }
  void operator()(const op::Activate& activate) { for_each_element(steps(activate.activation)); }
  void operator()(const op::ScaleShift& affine) { for_each_element(1 + steps(affine.activation)); }
  void operator()(const op::Convert& /*convert*/) { for_each_element(1); }
  void operator()(const op::Lrn& lrn) { for_each_element(lrn.size + 1 + series_steps(work_.activations)); }

  void operator()(const op::Reduce& reduce) { across(reduce, 1, 1); }
  /// A maximum and a sum; then a subtraction, an exponential and a product.
  void operator()(const op::Softmax& softmax) { across(softmax, 2, 4 + series_steps(work_.activations)); }
  /// A mean and a variance; then a subtraction, a product and the gain.
  void operator()(const op::LayerNorm& norm) { across(norm, 2, 5); }

  // Moving data takes transfers and no arithmetic.
  void operator()(const op::Concat& /*concat*/) {}
  void operator()(const op::Remap& /*remap*/) { read_only_selected(); }
  void operator()(const op::Gather& /*gather*/) { read_only_selected(); }
  void operator()(const op::Reshape& /*reshape*/) { work_.input_bytes = work_.output_bytes = 0; }

 private:
  double steps(const Activation& activation) const { return activation_steps(activation, work_.activations); }

  /// [batch, channel, spatial axes…]
  void lay_out_map(const Shape& shape) {
    work_.channels = shape[1];
    work_.height = shape.size() > 3 ? shape[shape.size() - 2] : 1;
    work_.width = shape.back();
    if (work_.width == 1) std::swap(work_.height, work_.width);
    work_.planes = element_count(shape) / (work_.channels * work_.height * work_.width);
  }

  void lay_out_product(int64_t planes, int64_t depth, int64_t channels) {
    work_.planes = planes;
    work_.width = element_count(y_) / (planes * channels);
    work_.channels = channels;
    work_.depth = depth;
    work_.window_inputs = static_cast<double>(depth);
  }

  void for_each_element(double operations) { for_each_of(y_, operations); }

  void for_each_of(const Shape& elements, double operations) {
    if (elements.size() > 3) {
      lay_out_map(elements);
    } else {
      work_.width = element_count(elements);
    }
    work_.operations = operations;
  }

  template <typename Reduction>
  void across(const Reduction& axes, int statistics, double operations) {
    for_each_of(x_, operations);
    const bool within_each_core = x_.size() > 3 && axes.first_axis == 1 && axes.last_axis == 1;
    const int64_t reduced = element_count(std::span(x_).first(axes.last_axis + 1).subspan(axes.first_axis));
    if (!within_each_core) work_.reductions = statistics * (element_count(x_) / reduced);
  }

  /// One step adds the bias and rescales, and another adds a residual.
  void finish_product(const Activation& activation) {
    work_.operations = static_cast<double>(layer_.inputs.size()) + steps(activation);
  }

  /// A position holds the inputs within one stride; the rest of its window comes from its neighbours.
  double shared_by(const op::Window& window) const {
    double taps = 1;
    double held = 1;
    int64_t distance = 1;
    for (size_t axis = 0; axis < window.kernel.size(); ++axis) {
      taps *= static_cast<double>(window.kernel[axis]);
      held *= static_cast<double>(std::min(window.kernel[axis], window.stride[axis]));
      distance = std::max(distance, window.dilation[axis] / window.stride[axis]);
    }
    return (taps - held) * static_cast<double>(distance * x_[1]);
  }

  void read_only_selected() {
    work_.input_bytes =
        std::min(work_.input_bytes, static_cast<double>(element_count(y_) * work_.activations.bits) / 8);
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

}  // namespace

std::vector<Workload> workloads_of(const Graph& graph, std::span<const Precision> precisions) {
  const std::vector<int> reader_bits = widest_readers(graph, precisions);
  const std::vector<int> producers = graph.producers();
  const std::vector<bool> leaves = graph.leaves();
  const auto bytes_of = [&](ValueId value, int bits) {
    return static_cast<double>(element_count(graph.shape(value)) * bits) / 8;
  };

  std::vector<Workload> workloads;
  for (size_t index = 0; index < graph.layers.size(); ++index) {
    const Layer& layer = graph.layers[index];
    Workload work{.weights = precisions[index].weights, .activations = precisions[index].activations};
    work.weight_bytes = static_cast<double>(cost_of(graph, layer).weights * work.weights.bits) / 8;
    for (const ValueId input : layer.inputs) {
      const double bytes = bytes_of(input, work.activations.bits);
      work.input_bytes += bytes;
      if (producers[input] < 0) work.boundary_bytes += bytes;
    }
    for (const ValueId output : layer.outputs) {
      const double bytes = bytes_of(output, reader_bits[output] > 0 ? reader_bits[output] : work.activations.bits);
      work.output_bytes += bytes;
      if (leaves[output]) work.boundary_bytes += bytes;
    }
    std::visit(WorkloadRules(graph, layer, work), layer.operation);
    workloads.push_back(work);
  }
  return workloads;
}

}  // namespace layerscope
