#include <layerscope/kernel.h>
#include <layerscope/tensor_layout.h>
#include <layerscope/weights.h>

#include "kernels.h"

namespace layerscope::reference {
namespace {

/// In the order of ls_operation.
constexpr std::array<kit::Prepare, LS_RECURRENT + 1> kMakers{
    make_convolution, make_dense,   make_matmul,  make_pool,       make_elementwise, make_activate,
    make_scale_shift, make_convert, make_reshape, make_remap,      make_concat,      make_gather,
    make_interpolate, make_reduce,  make_softmax, make_layer_norm, make_lrn,         make_recurrent};

bool lacks_codes(const ls_product& product, const ls_format& input) {
  return kit::has_codes(product.weights) && !kit::has_codes(input);
}

/// Why the interface gives the layer no meaning, or null.
const char* fault_of(const ls_problem& problem, const ls_layer& layer) {
  constexpr const char* kNeedsCodes = "integer weights need an integer input";
  const ls_format& input = problem.tensors[layer.inputs[0]].format;
  switch (layer.operation) {
    case LS_CONVOLUTION:
      return lacks_codes(layer.as.convolution.product, input) ? kNeedsCodes : nullptr;
    case LS_DENSE:
      return lacks_codes(layer.as.dense.product, input) ? kNeedsCodes : nullptr;
    case LS_RECURRENT: {
      const ls_recurrent& cell = layer.as.recurrent;
      return lacks_codes(cell.input, input) || lacks_codes(cell.hidden, cell.hidden_format) ? kNeedsCodes : nullptr;
    }
    case LS_MATMUL: {
      const ls_format& right = problem.tensors[layer.inputs[1]].format;
      const bool undefined = kit::has_codes(input) && kit::has_codes(right) && (input.count > 1 || right.count > 1);
      return undefined ? "a product of two integer matrices needs one scale for each" : nullptr;
    }
    default:
      return layer.operation < kMakers.size() ? nullptr : "the operation is unknown";
  }
}

int32_t accept_layer(ls_problem* problem, const char** reason) {
  if (problem->variant > 0) {
    *reason = "it has no such alternative";
    return 0;
  }
  const ls_layer& layer = problem->layers[0];
  if (const char* fault = fault_of(*problem, layer)) {
    *reason = fault;
    return 0;
  }
  if (layer.operation == LS_CONVERT) return 1;
  // Any layout will do here, and keeping the input's spares the next layer a conversion.
  const ls_tensor& input = problem->tensors[layer.inputs[0]];
  for (int index = 0; index < layer.output_count; ++index) {
    ls_tensor& output = problem->tensors[layer.outputs[index]];
    if (output.rank == input.rank) output.layout = input.layout;
  }
  return 1;
}

KernelPointer prepare_layer(const ls_problem& problem) { return kMakers[problem.layers[0].operation](problem); }

}  // namespace
}  // namespace layerscope::reference

const ls_plugin* layerscope_plugin() {
  using namespace layerscope;
  return kit::make_plugin<reference::accept_layer, reference::prepare_layer>("reference");
}
