#include "engine/plan/lowered_operation.h"

#include "engine/graph/custom_operation.h"
#include "engine/plan/lowered_product.h"
#include "engine/plan/stored_tensor.h"

namespace layerscope {
namespace {

// The graph's enumerations are cast to the interface's.
static_assert(static_cast<int>(Activation::Kind::Snap) == LS_SNAP);
static_assert(static_cast<int>(op::Padding::Reflect) == LS_PAD_REFLECT);
static_assert(static_cast<int>(op::Pool::Kind::Sum) == LS_POOL_SUM);
static_assert(static_cast<int>(op::Elementwise::Kind::LessOrEqual) == LS_LESS_OR_EQUAL);
static_assert(static_cast<int>(op::Reduce::Kind::ArgMin) == LS_REDUCE_ARG_MIN);
static_assert(static_cast<int>(op::Recurrent::Cell::Gru) == LS_CELL_GRU);
static_assert(std::variant_size_v<Operation> == LS_CUSTOM + 1);

ls_window describe(const op::Window& window) {
  ls_window described{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {}, {}};
  const auto place = [](const Shape& sizes, std::span<int32_t, 3> to) {
    std::ranges::copy(sizes, to.end() - sizes.size());
  };
  place(window.kernel, described.kernel);
  place(window.stride, described.stride);
  place(window.dilation, described.dilation);
  place(window.pad_begin, described.pad_begin);
  place(window.pad_end, described.pad_end);
  return described;
}

const float* data_or_null(const std::vector<float>& values) { return values.empty() ? nullptr : values.data(); }

class OperationLowering {
 public:
  OperationLowering(const Graph& graph, const Layer& layer, const LayerFormats& formats, const Format& output,
                    LoweredOperation& lowered)
      : graph_(graph), layer_(layer), formats_(formats), output_(output), lowered_(lowered), as_(lowered.layer.as) {}

  void operator()(const op::Convolution& convolution) {
    const auto [product, epilogue] =
        lower_with_epilogue(operands(convolution.weights, convolution.bias, convolution.groups, 1),
                            ending(convolution.activation), lowered_);
    as_.convolution = {product,
                       epilogue,
                       describe(convolution.window),
                       static_cast<int32_t>(convolution.groups),
                       static_cast<ls_padding>(convolution.padding),
                       convolution.transposed};
  }

  void operator()(const op::Dense& dense) {
    const auto [product, epilogue] =
        lower_with_epilogue(operands(dense.weights, dense.bias, 1, last_axis()), ending(dense.activation), lowered_);
    as_.dense = {product, epilogue};
  }

  void operator()(const op::Recurrent& cell) {
    const Format& hidden = lowered_.keep(storable(formats_.hidden));
    as_.recurrent = {static_cast<ls_cell>(cell.cell),
                     lower_product(operands(cell.input_weights, cell.input_bias, 1, last_axis()), lowered_),
                     lower_product({cell.hidden_weights, cell.hidden_bias, formats_.precision, hidden}, lowered_),
                     describe(hidden),
                     describe(cell.gate),
                     describe(cell.candidate),
                     describe(cell.output),
                     cell.backward,
                     cell.reset_after_product};
  }

  void operator()(const op::Pool& pool) {
    as_.pool = {static_cast<ls_pool_kind>(pool.kind), describe(pool.window), pool.count_padding};
  }
  void operator()(const op::Elementwise& elementwise) {
    as_.elementwise = {static_cast<ls_elementwise_kind>(elementwise.kind), describe(elementwise.activation)};
  }
  void operator()(const op::Activate& activate) { as_.activate = describe(activate.activation); }
  void operator()(const op::ScaleShift& affine) {
    const auto count = static_cast<int32_t>(affine.scale.size());
    as_.scale_shift = {count > 1 ? affine.axis : 0, count, affine.scale.data(), affine.shift.data(),
                       describe(affine.activation)};
    lowered_.weight_bytes = 2 * count * int64_t{sizeof(float)};
  }
  void operator()(const op::Remap& remap) {
    static constexpr int32_t kOnlyIndex = 0;
    as_.remap = {.indices = {&kOnlyIndex}, .fill = remap.fill};  // A scalar is stored with one axis.
    for (size_t axis = 0; axis < remap.axes.size(); ++axis) {
      as_.remap.source[axis] = remap.axes[axis].source;
      as_.remap.indices[axis] = remap.axes[axis].indices.data();
    }
  }
  void operator()(const op::Concat& concat) { as_.axis = concat.axis; }
  void operator()(const op::Gather& gather) { as_.axis = gather.axis; }
  void operator()(const op::Interpolate& interpolate) {
    as_.interpolate = {};
    for (size_t axis = 0; axis < interpolate.positions.size(); ++axis) {
      as_.interpolate.positions[axis] = interpolate.positions[axis].data();
    }
  }
  void operator()(const op::Reduce& reduce) {
    as_.reduce = {static_cast<ls_reduce_kind>(reduce.kind), {reduce.first_axis, reduce.last_axis}};
  }
  void operator()(const op::Softmax& softmax) {
    as_.softmax = {{softmax.first_axis, softmax.last_axis}, softmax.logarithm};
  }
  void operator()(const op::LayerNorm& norm) {
    as_.layer_norm = {
        {norm.first_axis, norm.last_axis}, norm.epsilon, data_or_null(norm.gain), data_or_null(norm.bias)};
    lowered_.weight_bytes = 2 * std::ssize(norm.gain) * int64_t{sizeof(float)};
  }
  void operator()(const op::Lrn& lrn) { as_.lrn = {lrn.size, lrn.alpha, lrn.beta, lrn.bias}; }
  void operator()(const op::Custom& custom) { as_.custom = custom.operation->described(); }
  void operator()(const op::MatMul& /*product*/) {}
  void operator()(const op::Convert& /*convert*/) {}
  void operator()(const op::Reshape& /*reshape*/) {}

 private:
  int last_axis() const { return static_cast<int>(graph_.shape(layer_.inputs[0]).size()) - 1; }

  ProductOperands operands(const op::Weights& weights, const std::vector<float>& bias, int64_t groups,
                           int summed_axis) const {
    ProductOperands operands{weights, bias, formats_.precision, formats_.inputs[0].format, groups, summed_axis};
    operands.fitted = formats_.fitted;
    const auto* convolution = std::get_if<op::Convolution>(&layer_.operation);
    // Only some of a transposed convolution's taps meet each output, so the mean error differs from pixel to pixel.
    const bool every_tap_counts = convolution == nullptr || !convolution->transposed;
    if (formats_.input_statistics != nullptr && formats_.statistics_axis == summed_axis && every_tap_counts &&
        formats_.input_statistics->observations >= kFewestInputsToCorrect) {
      operands.input_means = formats_.input_statistics->mean;
    }
    return operands;
  }

  ProductEnding ending(const Activation& activation) const {
    return {activation, formats_.inputs.size() > 1 ? &formats_.inputs[1].format : nullptr, output_};
  }

  const Graph& graph_;
  const Layer& layer_;
  const LayerFormats& formats_;
  const Format& output_;
  LoweredOperation& lowered_;
  decltype(ls_layer::as)& as_;
};

}  // namespace

ls_activation describe(const Activation& activation) {
  return {static_cast<ls_activation_kind>(activation.kind), activation.alpha, activation.beta};
}

LoweredOperation lower_operation(const Graph& graph, const Layer& layer, const LayerFormats& formats,
                                 const Format& output) {
  LoweredOperation lowered;
  lowered.layer.operation = static_cast<ls_operation>(layer.operation.index());
  std::visit(OperationLowering(graph, layer, formats, output, lowered), layer.operation);
  return lowered;
}

}  // namespace layerscope
