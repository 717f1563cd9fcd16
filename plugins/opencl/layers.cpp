#include "layers.h"

#include <layerscope/arithmetic.h>

#include <memory>

#include "walk.h"
#include "window.h"

namespace layerscope::opencl {
namespace {

/// `cursors` are those after the output's.
Map map_over(KernelBuilder& builder, const ls_tensor& box, Cursors cursors) {
  cursors.insert(cursors.begin(), kit::strides(builder.output()));
  return {static_cast<int>(kit::element_count(box)), builder.describe_output(), builder.describe_input(),
          walk_in_memory_order(box, cursors)};
}

Map map_output(KernelBuilder& builder, Cursors cursors) {
  return map_over(builder, builder.output(), std::move(cursors));
}

template <typename Parameters>
DeviceKernel mapped(KernelBuilder& builder, const char* name, const char* file, const Parameters& parameters) {
  return builder.finish(name, builder.launch({{file}}, parameters, parameters.map.count));
}

bool has_one_scale_over(const ls_format& format, ls_axes axes) {
  return kit::has_codes(format) && (format.count == 1 || format.axis < axes.first || format.axis > axes.last);
}

DeviceKernel pointwise(KernelBuilder& builder) {
  const ls_layer& layer = builder.layer();
  Pointwise parameters{.combination = -1, .divides = layer.operation == LS_CONVERT};
  Cursors cursors{broadcast_strides(builder.input()), {}, {}};
  ls_activation activation{};
  const char* name = "convert";
  if (layer.operation == LS_ELEMENTWISE) {
    name = "elementwise";
    parameters.second = builder.describe_input(1);
    parameters.combination = layer.as.elementwise.kind;
    cursors[1] = broadcast_strides(builder.input(1));
    activation = layer.as.elementwise.activation;
  } else if (layer.operation == LS_SCALE_SHIFT) {
    name = "scale-shift";
    const ls_scale_shift& affine = layer.as.scale_shift;
    parameters.has_affine = 1;
    parameters.scales = builder.add_table(affine.scale, affine.count);
    parameters.shifts = builder.add_table(affine.shift, affine.count);
    cursors[2] = coordinate(affine.count > 1 ? affine.axis : -1);
    activation = affine.activation;
  } else if (layer.operation == LS_ACTIVATE) {
    name = "activate";
    activation = layer.as.activate;
  }
  parameters.map = map_output(builder, cursors);
  parameters.activation = {activation.kind, activation.alpha, activation.beta};
  return mapped(builder, name, "pointwise", parameters);
}

/// The input's offset at position 0, then the output's position. `strides` gets the input's along the window.
Map map_positions(KernelBuilder& builder, std::span<int, 3> strides) {
  Cursors cursors{kit::strides(builder.input())};
  for (int along = 0; along < 3; ++along) {
    const int axis = tensor_axis(builder.input(), along);
    if (axis >= 0) strides[along] = static_cast<int>(std::exchange(cursors[0][axis], 0));
    cursors.push_back(coordinate(axis));
  }
  return map_output(builder, cursors);
}

DeviceKernel pool(KernelBuilder& builder) {
  const ls_pool& settings = builder.layer().as.pool;
  const ls_tensor& input = builder.input();
  Pool parameters{.window = describe_window(settings.window, input, builder.output()),
                  .kind = settings.kind,
                  .sums_codes = settings.kind != LS_POOL_MAX && has_one_scale_over(input.format, {2, input.rank - 1})};
  parameters.map = map_positions(builder, parameters.strides);
  for (int along = 0; along < 3; ++along) {
    const int results = parameters.window.results[along];
    int32_t* taps = builder.words(parameters.divisors[along] = builder.add_words(results));
    for (int position = 0; position < results; ++position) {
      taps[position] = static_cast<int32_t>(kit::counted_taps(settings, along, position, spatial_size(input, along)));
    }
  }
  return mapped(builder, "pool", "pool", parameters);
}

DeviceKernel interpolate(KernelBuilder& builder) {
  Interpolate parameters{.axes = builder.input().rank - 2};
  parameters.map = map_positions(builder, parameters.strides);
  for (int along = 0; along < 3; ++along) {
    const int axis = tensor_axis(builder.input(), along);
    parameters.size[along] = spatial_size(builder.input(), along);
    parameters.positions[along] =
        axis < 0 ? builder.add_words(1)
                 : builder.add_table(builder.layer().as.interpolate.positions[axis - 2], builder.output().shape[axis]);
  }
  return mapped(builder, "interpolate", "interpolate", parameters);
}

DeviceKernel local_response(KernelBuilder& builder) {
  const ls_lrn& settings = builder.layer().as.lrn;
  const kit::Strides strides = kit::strides(builder.input());
  return mapped(builder, "lrn", "lrn",
                Lrn{map_output(builder, {strides, coordinate(1)}), static_cast<int>(builder.input().shape[1]),
                    static_cast<int>(strides[1]), settings.size, settings.alpha / static_cast<float>(settings.size),
                    settings.beta, settings.bias});
}

DeviceKernel matrix_product(KernelBuilder& builder) {
  const int last = builder.input().rank - 1;
  kit::Strides left = broadcast_strides(builder.input());
  kit::Strides right = broadcast_strides(builder.input(1));
  MatMul parameters{.right = builder.describe_input(1),
                    .length = static_cast<int>(builder.input().shape[last]),
                    .left_stride = static_cast<int>(std::exchange(left[last], 0)),
                    .right_stride = static_cast<int>(std::exchange(right[last - 1], 0)),
                    .is_exact = kit::has_codes(builder.input().format) && kit::has_codes(builder.input(1).format)};
  parameters.map = map_output(builder, {left, right});
  return mapped(builder, "matmul", "matmul", parameters);
}

DeviceKernel gather(KernelBuilder& builder) {
  const ls_tensor& input = builder.input();
  Gather parameters{map_output(builder, {row_major_position(builder.output())}),
                    walk_in_row_major_order(input, {kit::strides(input)})};
  if (builder.layer().operation == LS_RESHAPE) return mapped(builder, "reshape", "gather", parameters);
  const int axis = builder.layer().as.axis;
  parameters.positions = builder.describe_input(1);
  parameters.position_walk = walk_in_row_major_order(builder.input(1), {kit::strides(builder.input(1))});
  parameters.position_count = static_cast<int>(kit::element_count(builder.input(1)));
  parameters.size = static_cast<int>(input.shape[axis]);
  parameters.slice = static_cast<int>(kit::size_of_axes(input, axis + 1, input.rank));
  return mapped(builder, "gather", "gather", parameters);
}

DeviceKernel remap(KernelBuilder& builder) {
  const ls_remap& settings = builder.layer().as.remap;
  const ls_tensor& output = builder.output();
  const kit::Strides strides = kit::strides(builder.input());
  Remap parameters{.map = map_output(builder, {}), .rank = output.rank, .fill = settings.fill};
  Cursors coordinates;
  for (int axis = 0; axis < output.rank; ++axis) {
    coordinates.push_back(coordinate(axis));
    int32_t* offsets = builder.words(parameters.offsets[axis] = builder.add_words(output.shape[axis]));
    for (int64_t index = 0; index < output.shape[axis]; ++index) {
      const int32_t source = settings.indices[axis][index];
      offsets[index] = source < 0 ? -1 : static_cast<int32_t>(source * strides[settings.source[axis]]);
    }
  }
  parameters.coordinates = walk_in_memory_order(output, coordinates);
  return mapped(builder, "remap", "remap", parameters);
}

DeviceKernel concat(KernelBuilder& builder) {
  const int axis = builder.layer().as.axis;
  const auto parameters = std::make_unique<Concat>();
  parameters->map = map_output(builder, {coordinate(axis)});
  int64_t start = 0;
  for (int index = 0; index < builder.layer().input_count; ++index) {
    const kit::Strides strides = kit::strides(builder.input(index));
    const int64_t end = start + builder.input(index).shape[axis];
    parameters->parts[index] = {builder.describe_input(index), walk_in_memory_order(builder.output(), {strides}),
                                static_cast<int>(end), static_cast<int>(start * strides[axis])};
    start = end;
  }
  return mapped(builder, "concat", "concat", *parameters);
}

Groups groups_along(KernelBuilder& builder, ls_axes axes) {
  ls_tensor groups = builder.output();
  ls_tensor members = builder.input();
  for (int axis = 0; axis < groups.rank; ++axis) {
    (axis >= axes.first && axis <= axes.last ? groups : members).shape[axis] = 1;
  }
  const kit::Strides strides = kit::strides(builder.input());
  return {.map = map_over(builder, groups, {strides}),
          .members = walk_in_row_major_order(members, {kit::strides(builder.output()), strides}),
          .size = static_cast<int>(kit::element_count(members))};
}

DeviceKernel in_lanes(KernelBuilder& builder, const char* name, const char* file, const Groups& parameters) {
  const ProgramRequest request{.files = {"lanes", file}, .largest_group = kLanes * kLanes};
  return builder.finish(name, builder.launch(request, parameters, int64_t{kLanes} * parameters.map.count));
}

DeviceKernel reduce(KernelBuilder& builder) {
  const ls_reduce& settings = builder.layer().as.reduce;
  Groups parameters = groups_along(builder, settings.axes);
  parameters.kind = settings.kind;
  parameters.sums_codes = (settings.kind == LS_REDUCE_SUM || settings.kind == LS_REDUCE_MEAN) &&
                          has_one_scale_over(builder.input().format, settings.axes);
  return in_lanes(builder, "reduce", "reduce", parameters);
}

DeviceKernel softmax(KernelBuilder& builder) {
  Groups parameters = groups_along(builder, builder.layer().as.softmax.axes);
  parameters.is_softmax = 1;
  parameters.logarithm = builder.layer().as.softmax.logarithm;
  return in_lanes(builder, "softmax", "normalize", parameters);
}

DeviceKernel layer_norm(KernelBuilder& builder) {
  const ls_layer_norm& settings = builder.layer().as.layer_norm;
  Groups parameters = groups_along(builder, settings.axes);
  parameters.epsilon = settings.epsilon;
  if (settings.gain != nullptr) {
    parameters.has_gain = 1;
    parameters.gains = builder.add_table(settings.gain, parameters.size);
    parameters.biases = builder.add_table(settings.bias, parameters.size);
  }
  return in_lanes(builder, "layer-norm", "normalize", parameters);
}

using Maker = DeviceKernel (*)(KernelBuilder& builder);

Maker maker_of(ls_operation operation) {
  static const std::map<ls_operation, Maker> kMakers{
      {LS_MATMUL, matrix_product}, {LS_POOL, pool},          {LS_ELEMENTWISE, pointwise},   {LS_ACTIVATE, pointwise},
      {LS_SCALE_SHIFT, pointwise}, {LS_CONVERT, pointwise},  {LS_RESHAPE, gather},          {LS_REMAP, remap},
      {LS_CONCAT, concat},         {LS_GATHER, gather},      {LS_INTERPOLATE, interpolate}, {LS_REDUCE, reduce},
      {LS_SOFTMAX, softmax},       {LS_LRN, local_response}, {LS_LAYER_NORM, layer_norm}};
  const auto found = kMakers.find(operation);
  return found == kMakers.end() ? nullptr : found->second;
}

}  // namespace

const char* arrange_layer(ls_problem& problem) {
  const ls_layer& layer = problem.layers[0];
  if (maker_of(layer.operation) == nullptr) return "it has no kernel for this operation";
  if (problem.variant > 0) return "it has no such alternative";
  if (layer.input_count > kMostParts) return "it joins at most 64 tensors";
  if (layer.operation == LS_CONVERT || layer.operation == LS_RESHAPE || layer.operation == LS_MATMUL) return nullptr;
  // Any layout will do, and that of the largest input keeps its reads side by side.
  const ls_tensor& largest =
      problem.tensors[std::ranges::max(std::span(layer.inputs, layer.input_count), {},
                                       [&](int slot) { return kit::element_count(problem.tensors[slot]); })];
  ls_tensor& output = problem.tensors[layer.outputs[0]];
  if (output.rank == largest.rank) output.layout = largest.layout;
  return nullptr;
}

DeviceKernel prepare_layer(KernelBuilder& builder) { return maker_of(builder.layer().operation)(builder); }

}  // namespace layerscope::opencl
