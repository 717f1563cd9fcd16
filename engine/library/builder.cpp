#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "engine/graph/error.h"
#include "engine/library/builder_state.h"
#include "engine/runtime/custom_operations.h"

namespace layerscope {
namespace {

Activation activation_for(Nonlinearity function) {
  using enum Activation::Kind;
  const std::array<Activation, 9> in_order{{{None},
                                            Activation::relu(),
                                            Activation::relu6(),
                                            {Sigmoid},
                                            {Tanh},
                                            {Silu},
                                            {Gelu},
                                            {HardSwish},
                                            {HardSigmoid, 1.0F / 6, 0.5F}}};
  return in_order.at(static_cast<size_t>(function));
}

op::Weights layer_weights(const std::string& layer, Tensor tensor) {
  if (tensor.values.empty()) refuse("Layer \"", layer, "\" has no weights");
  require_filled(tensor, "The tensor of weights of \"" + layer + '"');
  if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
    refuse("Layer \"", layer, "\" has weights that are not finite");
  }
  return {std::make_shared<const Tensor>(std::move(tensor))};
}

op::Window window_over(const Shape& input, const Shape& kernel, const Shape& stride, const Shape& dilation,
                       const Shape& padding) {
  const size_t axes = std::max<size_t>(input.size(), 2) - 2;
  const auto each = [&](const Shape& sizes) { return sizes.size() == 1 ? Shape(axes, sizes[0]) : sizes; };
  return {each(kernel), each(stride), each(dilation), each(padding), each(padding)};
}

op::Pool pool_over(const Shape& input, op::Pool::Kind kind, const Builder::Pool& pool) {
  const Shape& stride = pool.stride.empty() ? pool.kernel : pool.stride;
  return {kind, window_over(input, pool.kernel, stride, {1}, pool.padding), kind == op::Pool::Kind::Average};
}

int last_axis_of(const Shape& shape) { return static_cast<int>(shape.size()) - 1; }

}  // namespace

Builder::Builder() : state_(std::make_unique<State>()) {}
Builder::~Builder() = default;
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;

Shape Builder::shape() const { return state_->graph.shape(state_->find(state_->current)); }

Builder& Builder::input(const std::string& name, const Shape& shape) {
  state_->require_new(name);
  state_->named[name] = state_->graph.add_input(name, shape);
  return from(name);
}

Builder& Builder::constant(const std::string& name, Tensor values) {
  state_->require_new(name);
  require_filled(values, "The constant \"" + name + '"');
  state_->named[name] = state_->graph.add_constant(std::move(values));
  return *this;
}

Builder& Builder::from(const std::string& name) {
  if (state_->graph.values[state_->find(name)].constant) refuse('"', name, "\" is a constant, not an input or layer");
  state_->current = name;
  return *this;
}

Builder& Builder::precision(const std::string& precision) {
  state_->precision = parse_precision(precision);
  return *this;
}

Builder& Builder::output() {
  state_->graph.outputs.push_back({state_->current, state_->find(state_->current)});
  return *this;
}

Builder& Builder::conv(const std::string& name, Conv options) {
  op::Convolution convolution{.weights = layer_weights(name, std::move(options.weights)),
                              .bias = std::move(options.bias.values),
                              .groups = options.groups,
                              .activation = activation_for(options.activation)};
  const Shape& sizes = convolution.weights.tensor->shape;
  if (sizes.size() < 3 || sizes.size() != shape().size()) {
    refuse("Layer \"", name, "\": weights of shape ", to_string(sizes), " do not fit a map of ", to_string(shape()));
  }
  convolution.window =
      window_over(shape(), {sizes.begin() + 2, sizes.end()}, options.stride, options.dilation, options.padding);
  state_->add(name, "conv", std::move(convolution), std::vector(options.residual.empty() ? 0 : 1, options.residual));
  return *this;
}

Builder& Builder::dense(const std::string& name, Dense options) {
  state_->add(name, "dense",
              op::Dense{layer_weights(name, std::move(options.weights)), std::move(options.bias.values),
                        activation_for(options.activation)});
  return *this;
}

Builder& Builder::lstm(const std::string& name, Lstm options) {
  op::Recurrent cell{.input_weights = layer_weights(name, std::move(options.input_weights)),
                     .hidden_weights = layer_weights(name, std::move(options.hidden_weights)),
                     .input_bias = std::move(options.input_bias.values),
                     .hidden_bias = std::move(options.hidden_bias.values)};
  const Shape& hidden = cell.hidden_weights.tensor->shape;
  if (shape().size() != 3 || hidden.size() != 2) {
    refuse("Layer \"", name, "\": an LSTM takes [steps, batch, inputs] and matrices of weights, not ",
           to_string(shape()), " and ", to_string(hidden));
  }
  state_->require_new(name);
  const Shape state{shape()[1], hidden[1]};
  const std::string zeros = concatenate(name, " zeros ", state_->graph.values.size());
  constant(zeros, {state, std::vector<float>(element_count(state))});
  state_->add(name, "lstm", std::move(cell), {zeros, zeros});
  return *this;
}

Builder& Builder::max_pool(const std::string& name, const Pool& options) {
  state_->add(name, "max pool", pool_over(shape(), op::Pool::Kind::Max, options));
  return *this;
}

Builder& Builder::average_pool(const std::string& name, const Pool& options) {
  state_->add(name, "average pool", pool_over(shape(), op::Pool::Kind::Average, options));
  return *this;
}

Builder& Builder::global_average_pool(const std::string& name) {
  state_->add(name, "global average pool", op::Reduce{op::Reduce::Kind::Mean, 2, last_axis_of(shape())});
  return *this;
}

Builder& Builder::batch_norm(const std::string& name, const BatchNorm& options) {
  const size_t channels = options.mean.values.size();
  const auto fits = [&](const Tensor& given) { return given.values.empty() || given.values.size() == channels; };
  if (options.variance.values.size() != channels || !fits(options.weights) || !fits(options.bias)) {
    refuse("Layer \"", name, "\": its mean, variance, weights and bias differ in length");
  }
  op::ScaleShift affine{1, options.weights.values, options.bias.values, activation_for(options.activation)};
  affine.scale.resize(channels, 1);
  affine.shift.resize(channels, 0);
  for (size_t channel = 0; channel < channels; ++channel) {
    const double variance = double{options.variance.values[channel]} + options.epsilon;
    if (!(variance > 0)) refuse("Layer \"", name, "\": the variance of channel ", channel, " is not positive");
    const double factor = affine.scale[channel] / std::sqrt(variance);
    affine.scale[channel] = static_cast<float>(factor);
    affine.shift[channel] = static_cast<float>(affine.shift[channel] - options.mean.values[channel] * factor);
  }
  state_->add(name, "batch norm", std::move(affine));
  return *this;
}

Builder& Builder::activation(const std::string& name, Nonlinearity function) {
  state_->add(name, "activation", op::Activate{activation_for(function)});
  return *this;
}

Builder& Builder::softmax(const std::string& name) {
  state_->add(name, "softmax", op::Softmax{last_axis_of(shape()), last_axis_of(shape())});
  return *this;
}

Builder& Builder::layer_norm(const std::string& name, Tensor weights, Tensor bias, float epsilon) {
  if (weights.values.empty()) weights.values.assign(bias.values.size(), 1);
  if (bias.values.empty()) bias.values.assign(weights.values.size(), 0);
  const int axis = last_axis_of(shape());
  state_->add(name, "layer norm",
              op::LayerNorm{axis, axis, epsilon, std::move(weights.values), std::move(bias.values)});
  return *this;
}

Builder& Builder::add(const std::string& name, const std::string& other) {
  state_->add(name, "add", op::Elementwise{op::Elementwise::Kind::Add}, {other});
  return *this;
}

Builder& Builder::multiply(const std::string& name, const std::string& other) {
  state_->add(name, "multiply", op::Elementwise{op::Elementwise::Kind::Multiply}, {other});
  return *this;
}

Builder& Builder::matmul(const std::string& name, const std::string& other) {
  state_->add(name, "matmul", op::MatMul{}, {other});
  return *this;
}

Builder& Builder::concat(const std::string& name, const std::vector<std::string>& others, int axis) {
  state_->add(name, "concat", op::Concat{axis}, others);
  return *this;
}

Builder& Builder::reshape(const std::string& name, const Shape& shape) {
  state_->add(name, "reshape", op::Reshape{shape});
  return *this;
}

Builder& Builder::flatten(const std::string& name) {
  const int64_t batch = shape().empty() ? 1 : shape()[0];
  state_->add(name, "flatten", op::Reshape{{batch, element_count(shape()) / batch}});
  return *this;
}

Builder& Builder::transpose(const std::string& name, const std::vector<int>& order) {
  std::vector<int> axes(shape().size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(order, axes)) {
    refuse("Layer \"", name, "\": the order must name each axis of ", to_string(shape()), " once, counting from 0");
  }
  state_->add(name, "transpose", op::Remap::transpose(shape(), order));
  return *this;
}

Builder& Builder::custom(const std::string& name, const std::string& operation, const Attributes& attributes,
                         const std::vector<std::string>& others) {
  CustomAttributes values;
  for (const auto& [key, given] : attributes) {
    values[key] = std::visit(Overloaded{[](double number) { return CustomAttribute{{number}}; },
                                        [](const std::vector<double>& numbers) { return CustomAttribute{numbers}; },
                                        [](const std::string& text) {
                                          return CustomAttribute{{}, text};
                                        }},
                             given);
  }
  op::Custom custom;
  try {
    custom = custom_operation(operation, std::move(values));
  } catch (const Error& error) {
    refuse("Layer \"", name, "\": ", error.what());
  }
  state_->add(name, custom.operation->kind(), custom, others);
  return *this;
}

}  // namespace layerscope
