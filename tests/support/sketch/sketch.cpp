#include "tests/support/sketch/sketch.h"

#include "engine/graph/error.h"

namespace layerscope::testing {
namespace {

op::Window square_window(int64_t kernel, int64_t stride, int64_t padding) {
  return {{kernel, kernel}, {stride, stride}, {1, 1}, {padding, padding}, {padding, padding}};
}

}  // namespace

int Sketch::between(int lowest, int highest) { return lowest + static_cast<int>(random_() % (highest - lowest + 1)); }

std::vector<float> Sketch::numbers(int64_t count) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(between(-2, 2)) / 2;
  return values;
}

ValueId Sketch::input(const Shape& shape) { return graph.add_input(concatenate("in", graph.inputs.size()), shape); }

void Sketch::output(ValueId value, DataType type) {
  graph.outputs.push_back({concatenate("out", graph.outputs.size()), value, type});
}

ValueId Sketch::layer(const std::string& kind, Operation operation, std::vector<ValueId> inputs) {
  const ValueId result = graph.add_layer(kind, kind, std::move(operation), std::move(inputs));
  graph.layers.back().sources = {graph.layers.back().name};
  return result;
}

ValueId Sketch::convolve(ValueId x, int64_t outputs, int64_t kernel, int64_t padding) {
  return convolve(x, weights({outputs, graph.shape(x)[1], kernel, kernel}), padding);
}

ValueId Sketch::convolve(ValueId x, op::Weights weights, int64_t padding) {
  const Shape shape = weights.tensor->shape;
  return layer("conv", op::Convolution{square_window(shape[2], 1, padding), std::move(weights)}, {x});
}

ValueId Sketch::dense(ValueId x, int64_t outputs) {
  return layer("dense", op::Dense{weights({outputs, graph.shape(x).back()}), numbers(outputs)}, {x});
}

ValueId Sketch::batch_norm(ValueId x, std::vector<float> scales, int axis) {
  std::vector<float> shifts = numbers(std::ssize(scales));
  return layer("norm", op::ScaleShift{axis, std::move(scales), std::move(shifts)}, {x});
}

ValueId Sketch::max_pool(ValueId x, int64_t size) {
  return layer("pool", op::Pool{op::Pool::Kind::Max, square_window(size, size, 0)}, {x});
}

ValueId Sketch::combine(Arithmetic kind, ValueId left, ValueId right) {
  return layer("arithmetic", op::Elementwise{kind}, {left, right});
}

ValueId Sketch::activate(ValueId x, Activation activation) { return layer("activate", op::Activate{activation}, {x}); }

ValueId Sketch::convert(ValueId x, Format format) {
  const ValueId result = layer("convert", op::Convert{}, {x});
  graph.values[result].given_format = std::move(format);
  return result;
}

ValueId Sketch::binarise(ValueId x) {
  const Activation sign{Activation::Kind::Sign};
  return activate(combine(Arithmetic::Add, activate(x, sign), 0.1F), sign);
}

ValueId Sketch::reshape(ValueId x, Shape shape) { return layer("reshape", op::Reshape{std::move(shape)}, {x}); }

ValueId Sketch::transpose(ValueId x, const std::vector<int>& order) {
  return layer("transpose", op::Remap::transpose(graph.shape(x), order), {x});
}

ValueId Sketch::pad(ValueId x, int axis, int before, int after, float fill) {
  op::Remap remap = op::Remap::identity(graph.shape(x));
  std::vector<int32_t>& indices = remap.axes[axis].indices;
  indices.insert(indices.begin(), before, op::Remap::kFill);
  indices.insert(indices.end(), after, op::Remap::kFill);
  remap.fill = fill;
  return layer("pad", std::move(remap), {x});
}

}  // namespace layerscope::testing
