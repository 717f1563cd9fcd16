#include "product.h"

#include <layerscope/weights.h>

#include "tiles.h"
#include "window.h"

namespace layerscope::opencl {
namespace {

/// A dense layer is a convolution of one tap, with a pixel for each row.
ls_convolution as_convolution(const ls_layer& layer) {
  if (layer.operation == LS_CONVOLUTION) return layer.as.convolution;
  return {layer.as.dense.product, layer.as.dense.epilogue, {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}, 1};
}

/// A tile would be mostly empty.
bool has_small_groups(const ls_convolution& layer) {
  constexpr int kFewOutputs = 8;
  return layer.groups > 1 && layer.product.weights.rows <= int64_t{kFewOutputs} * layer.groups;
}

bool reads_own_pixel(const Window& window) {
  for (int along = 0; along < 3; ++along) {
    if (window.kernel_size[along] != 1 || window.step[along] != 1 || window.spread[along] != 1 ||
        window.pad[along] != 0 || window.size[along] != window.results[along]) {
      return false;
    }
  }
  return true;
}

Product describe_product(KernelBuilder& builder, const ls_convolution& layer) {
  const ls_tensor& input = builder.input();
  const ls_tensor& output = builder.output();
  const ls_activation& activation = layer.epilogue.activation;
  Product parameters{.output = builder.describe_output(),
                     .input = builder.describe_input(),
                     .output_pitch = static_cast<int>(kit::row_pitch(output)),
                     .input_pitch = static_cast<int>(kit::row_pitch(input)),
                     .window = describe_window(layer.window, input, output, layer.padding, layer.transposed != 0),
                     .pixels = static_cast<int>(kit::row_count(output)),
                     .groups = layer.groups,
                     .group_inputs = static_cast<int>(kit::row_length(input) / layer.groups),
                     .group_outputs = static_cast<int>(kit::row_length(output) / layer.groups),
                     .activation = {activation.kind, activation.alpha, activation.beta}};
  parameters.is_flat = builder.layer().operation == LS_DENSE || reads_own_pixel(parameters.window);
  if (builder.layer().input_count > 1) {
    parameters.residual = builder.describe_input(1);
    parameters.residual_pitch = static_cast<int>(kit::row_pitch(builder.input(1)));
  }
  return parameters;
}

int add_channels(KernelBuilder& builder, const ls_convolution& layer, const std::vector<int64_t>& corrections) {
  const ls_product& product = layer.product;
  const ls_epilogue& epilogue = layer.epilogue;
  const bool has_residual = builder.layer().input_count > 1;
  std::vector<Channel> channels;
  for (int64_t row = 0; row < product.weights.rows; ++row) {
    const auto entry = [row](const float* values) { return values != nullptr ? values[row] : 1.0F; };
    const auto zero = [row](const ls_format& format) { return kit::has_codes(format) ? kit::zero_of(format, row) : 0; };
    channels.push_back({product.bias != nullptr ? product.bias[row] + corrections[row] : 0, entry(product.multiplier),
                        product.offset[row], has_residual ? epilogue.residual_multiplier[row] : 0,
                        entry(epilogue.output_multiplier), epilogue.low[row], epilogue.high[row],
                        has_residual ? zero(builder.input(1).format) : 0, zero(builder.output().format)});
  }
  return builder.add_table(channels.data(), std::ssize(channels));
}

DeviceKernel finish_depthwise(KernelBuilder& builder, const std::string& name, Arithmetic arithmetic,
                              const Product& parameters) {
  const int width = parameters.window.results[2];
  const int64_t strips = parameters.pixels / width * divide_up(width, kStripPixels);
  return builder.finish(name, builder.launch({{"epilogue", "depthwise"}, option_for(arithmetic)}, parameters,
                                             strips * parameters.groups * parameters.group_outputs));
}

}  // namespace

const char* arrange_product(ls_problem& problem, const Device& device) {
  const ls_layer& layer = problem.layers[0];
  const ls_convolution settings = as_convolution(layer);
  const ls_weights& weights = settings.product.weights;
  const int variant = problem.variant;
  if (variant > 0 && (has_small_groups(settings) || variant > kTileCount || !fits(tile_number(variant - 1), device))) {
    return "it has no such alternative";
  }
  // As many words as weights, in whole panels, and a table of taps that is smaller than a panel.
  const int64_t words = (weights.rows + int64_t{settings.groups + 1} * kPanelColumns) * weights.columns;
  if (words * int64_t{sizeof(int32_t)} > device.largest_buffer() / 2) return "its weights are too large for the device";

  std::vector<int32_t> slots(layer.inputs, layer.inputs + layer.input_count);
  slots.push_back(layer.outputs[0]);
  for (size_t index = 0; index < slots.size(); ++index) {
    ls_tensor& tensor = problem.tensors[slots[index]];
    tensor.layout = layer.operation == LS_CONVOLUTION ? LS_CHANNELS_LAST : LS_PLAIN;
    const bool is_decoded = index == 0 && !kit::has_codes(weights);
    if (!is_decoded && kit::is_per_channel(tensor.format) && tensor.format.axis != kit::innermost_axis(tensor)) {
      return "a tensor has scales along another axis than its channels";
    }
  }
  return nullptr;
}

DeviceKernel prepare_product(KernelBuilder& builder) {
  const ls_convolution layer = as_convolution(builder.layer());
  const ls_weights& weights = layer.product.weights;
  const bool depthwise = has_small_groups(layer);
  Product parameters = describe_product(builder, layer);
  const Arithmetic arithmetic = arithmetic_for(layer.product, builder.input().format, parameters, depthwise);
  const std::vector<int64_t> corrections =
      depthwise ? add_filters(builder, weights, parameters) : add_panels(builder, weights, arithmetic, parameters);
  parameters.channels = add_channels(builder, layer, corrections);

  constexpr std::array kArithmeticNames{" fp32", " int8", " binary", " int64"};
  const char* kind = builder.layer().operation == LS_DENSE ? "dense" : "conv";
  const std::string name =
      std::string(depthwise ? "depthwise" : kind) + kArithmeticNames[static_cast<size_t>(arithmetic)];
  DeviceKernel kernel = (depthwise ? finish_depthwise : finish_tiled)(builder, name, arithmetic, parameters);
  kernel.emulated =
      arithmetic == Arithmetic::Wide || (arithmetic == Arithmetic::Floats && weights.encoding != LS_WEIGHTS_F32);
  return kernel;
}

}  // namespace layerscope::opencl
