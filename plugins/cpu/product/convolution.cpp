#include "product/convolution.h"

#include <algorithm>

#include "base/simd.h"

namespace layerscope::cpu {
namespace {

constexpr int64_t kMostPlanes = 4;

int64_t spatial_size(const ls_tensor& tensor, int axis) {
  const int index = tensor.rank - 3 + axis;
  return index >= 2 ? tensor.shape[index] : 1;
}

WindowAxis ordinary_axis(const ls_window& window, int axis, int64_t input, int64_t outputs) {
  WindowAxis result{input, outputs, window.stride[axis], -window.pad_begin[axis], window.kernel[axis], {}, outputs};
  for (int64_t tap = 0; tap < result.kernel; ++tap) result.taps.push_back({tap * window.dilation[axis], tap});
  return result;
}

/// The outputs that share a position within the stride are reached by the same taps, from consecutive inputs.
std::vector<WindowAxis> transposed_axes(const ls_window& window, int axis, int64_t input, int64_t outputs) {
  const int64_t stride = window.stride[axis];
  std::vector<WindowAxis> parts;
  for (int64_t first = 0; first < std::min(stride, outputs); ++first) {
    WindowAxis part{input, divide_up(outputs - first, stride), 1, 0, window.kernel[axis], {}, outputs, first, stride};
    for (int64_t tap = part.kernel - 1; tap >= 0; --tap) {
      const int64_t reach = first + window.pad_begin[axis] - tap * window.dilation[axis];
      if (reach % stride != 0) continue;
      if (part.taps.empty()) part.origin = reach / stride;
      part.taps.push_back({reach / stride - part.origin, tap});
    }
    parts.push_back(std::move(part));
  }
  return parts;
}

void lay_along_height(Convolution& convolution, int64_t pixels) {
  convolution.batch = 1;
  convolution.axes = {WindowAxis(), WindowAxis{.input = pixels, .outputs = pixels, .positions = pixels}, WindowAxis()};
}

Convolution operands_of(const ls_problem& problem, const ls_layer& layer) {
  Convolution convolution{.input = problem.tensors[layer.inputs[0]],
                          .output = problem.tensors[layer.outputs[0]],
                          .input_slot = layer.inputs[0],
                          .output_slot = layer.outputs[0],
                          .threads = problem.threads};
  if (layer.input_count > 1) {
    convolution.residual_slot = layer.inputs[1];
    convolution.residual = &problem.tensors[layer.inputs[1]];
  }
  convolution.dense = layer.operation == LS_DENSE;
  convolution.product = convolution.dense ? layer.as.dense.product : layer.as.convolution.product;
  convolution.epilogue = convolution.dense ? layer.as.dense.epilogue : layer.as.convolution.epilogue;
  convolution.inputs = convolution.dense ? convolution.product.weights.columns : convolution.input.shape[1];
  convolution.outputs = convolution.product.weights.rows;
  return convolution;
}

}  // namespace

bool reads_planes(const ls_problem& problem, const ls_layer& layer) {
  const ls_tensor& input = problem.tensors[layer.inputs[0]];
  return layer.operation == LS_CONVOLUTION && input.layout == LS_PLAIN && input.rank == 4 &&
         input.shape[1] <= kMostPlanes && input.format.element != LS_BIT && layer.as.convolution.groups == 1;
}

std::vector<Convolution> convolutions_of(const ls_problem& problem, const ls_layer& layer) {
  Convolution whole = operands_of(problem, layer);
  if (whole.dense) {
    lay_along_height(whole, kit::row_count(whole.input));
    return {whole};
  }
  const ls_convolution& settings = layer.as.convolution;
  whole.padding = settings.padding;
  whole.groups = settings.groups;
  whole.batch = whole.input.shape[0];
  whole.planar = reads_planes(problem, layer);

  std::array<std::vector<WindowAxis>, 3> choices;
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t input = spatial_size(whole.input, axis);
    const int64_t outputs = spatial_size(whole.output, axis);
    choices[axis] = settings.transposed != 0 ? transposed_axes(settings.window, axis, input, outputs)
                                             : std::vector{ordinary_axis(settings.window, axis, input, outputs)};
  }
  if (whole.input.rank == 3) std::swap(choices[1], choices[2]);

  std::vector<Convolution> parts;
  for (const WindowAxis& depth : choices[0]) {
    for (const WindowAxis& height : choices[1]) {
      for (const WindowAxis& width : choices[2]) parts.emplace_back(whole).axes = {depth, height, width};
    }
  }
  return parts;
}

Convolution flattened(Convolution convolution) {
  if (convolution.is_pointwise() && !convolution.planar) lay_along_height(convolution, convolution.pixels());
  return convolution;
}

}  // namespace layerscope::cpu
