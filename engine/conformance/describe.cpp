#include <layerscope/tensor_layout.h>

#include <array>
#include <sstream>

#include "engine/conformance/problem.h"

namespace layerscope::conformance {
namespace {

constexpr std::array kOperationNames{"convolution", "dense",       "matmul",      "pool",    "elementwise",
                                     "activate",    "scale-shift", "convert",     "reshape", "remap",
                                     "concat",      "gather",      "interpolate", "reduce",  "softmax",
                                     "layer-norm",  "lrn",         "recurrent",   "custom"};
constexpr std::array kElementNames{"fp32", "bf16", "fp16", "u8", "i16", "bit"};
constexpr std::array kWeightNames{"fp", "bf", "fp", "int", "sign"};

template <typename Number>
void print_sizes(std::ostream& out, const char* label, const Number* sizes, int count = 3) {
  for (int axis = 0; axis < count; ++axis) out << (axis == 0 ? label : "x") << sizes[axis];
}

void print(std::ostream& out, const ls_tensor& tensor) {
  const ls_format& format = tensor.format;
  print_sizes(out, " [", tensor.shape, tensor.rank);
  out << ' ' << kElementNames[format.element];
  if (kit::has_codes(format)) out << ' ' << format.lowest << ".." << format.highest << " zero " << format.zero[0];
  if (kit::is_per_channel(format)) out << " per axis " << format.axis;
  out << (tensor.layout == LS_CHANNELS_LAST ? " channels-last]" : "]");
}

void print(std::ostream& out, const ls_window& window) {
  print_sizes(out, " kernel ", window.kernel);
  print_sizes(out, " stride ", window.stride);
  print_sizes(out, " dilation ", window.dilation);
  print_sizes(out, " pad ", window.pad_begin);
  print_sizes(out, "/", window.pad_end);
}

void print(std::ostream& out, const ls_product& product) {
  const ls_weights& weights = product.weights;
  out << " weights " << kWeightNames[weights.encoding] << weights.bits << (weights.zero != nullptr ? "+zeros" : "");
}

void print(std::ostream& out, const ls_activation& activation) { out << " activation " << activation.kind; }
void print(std::ostream& out, ls_axes axes) { out << " axes " << axes.first << ".." << axes.last; }

void print_settings(std::ostream& out, const ls_layer& layer) {
  const auto all = [&](const auto&... parts) { (print(out, parts), ...); };
  const auto& as = layer.as;
  switch (layer.operation) {
    case LS_CONVOLUTION:
      out << (as.convolution.transposed != 0 ? " transposed" : "") << " groups " << as.convolution.groups << " padding "
          << as.convolution.padding;
      return all(as.convolution.window, as.convolution.product, as.convolution.epilogue.activation);
    case LS_DENSE:
      return all(as.dense.product, as.dense.epilogue.activation);
    case LS_POOL:
      out << " kind " << as.pool.kind << (as.pool.count_padding != 0 ? " count-padding" : "");
      return all(as.pool.window);
    case LS_ELEMENTWISE:
      out << " kind " << as.elementwise.kind;
      return all(as.elementwise.activation);
    case LS_ACTIVATE:
      return all(as.activate);
    case LS_SCALE_SHIFT:
      return all(ls_axes{as.scale_shift.axis, as.scale_shift.axis}, as.scale_shift.activation);
    case LS_REMAP:
      return print_sizes(out, " sources ", as.remap.source, LS_MAX_RANK);
    case LS_CONCAT:
    case LS_GATHER:
      return all(ls_axes{as.axis, as.axis});
    case LS_REDUCE:
      out << " kind " << as.reduce.kind;
      return all(as.reduce.axes);
    case LS_SOFTMAX:
      out << (as.softmax.logarithm != 0 ? " logarithm" : "");
      return all(as.softmax.axes);
    case LS_LAYER_NORM:
      return all(as.layer_norm.axes);
    case LS_RECURRENT:
      out << " cell " << as.recurrent.cell << " state " << kElementNames[as.recurrent.hidden_format.element];
      return all(as.recurrent.input, as.recurrent.hidden);
    default:
      return;
  }
}

}  // namespace

std::string describe(const Problem& problem) {
  std::ostringstream out;
  for (const ls_layer& layer : problem.layers) {
    out << (out.tellp() > 0 ? "; " : "") << kOperationNames[layer.operation];
    print_settings(out, layer);
    for (int index = 0; index < layer.input_count; ++index) print(out, problem.tensors[layer.inputs[index]]);
    out << " ->";
    for (int index = 0; index < layer.output_count; ++index) print(out, problem.tensors[layer.outputs[index]]);
  }
  return out.str();
}

}  // namespace layerscope::conformance
