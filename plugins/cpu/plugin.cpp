#include <layerscope/kernel.h>
#include <layerscope/plugin.h>

#include "base/problem.h"
#include "layers/layers.h"
#include "matmul/matmul.h"
#include "product/product.h"
#include "recurrent/recurrent.h"

namespace layerscope::cpu {
namespace {

/// The kernels of one operation, which take a single layer.
struct Family {
  void (*arrange)(const ls_problem& problem) = nullptr;
  KernelPointer (*prepare)(const ls_problem& problem) = nullptr;
};

Family family_of(ls_operation operation) {
  switch (operation) {
    case LS_MATMUL:
      return {arrange_plain, prepare_matmul};
    case LS_RECURRENT:
      return {arrange_plain, prepare_recurrent};
    case LS_POOL:
      return {arrange_channels_last, prepare_pool};
    case LS_ELEMENTWISE:
      return {arrange_by_majority, prepare_elementwise};
    case LS_ACTIVATE:
      return {arrange_like_input, prepare_activate};
    case LS_SCALE_SHIFT:
      return {arrange_like_input, prepare_scale_shift};
    case LS_CONVERT:
      return {arrange_nothing, prepare_convert};
    case LS_RESHAPE:
      return {arrange_nothing, prepare_reshape};
    case LS_REMAP:
      return {arrange_remap, prepare_remap};
    case LS_CONCAT:
      return {arrange_by_majority, prepare_concat};
    case LS_GATHER:
      return {arrange_plain, prepare_gather};
    case LS_INTERPOLATE:
      return {arrange_channels_last, prepare_interpolate};
    case LS_REDUCE:
      return {arrange_for_axes, prepare_reduce};
    case LS_SOFTMAX:
      return {arrange_for_axes, prepare_softmax};
    case LS_LAYER_NORM:
      return {arrange_for_axes, prepare_layer_norm};
    case LS_LRN:
      return {arrange_channels_last, prepare_lrn};
    default:
      return {};
  }
}

bool is_product(const ls_problem& problem) {
  return problem.layers->operation == LS_CONVOLUTION || problem.layers->operation == LS_DENSE;
}

/// The tile counts the bytes of a few rows in 32 bits.
bool suits_the_tile(const ls_tensor& input) {
  return kit::element_count(input) > 0 && input.shape[input.rank - 1] <= (1 << 24);
}

int32_t accept(ls_problem* problem, const char** reason) {
  if (problem->variant > (is_product(*problem) ? product_variants(*problem) : 0)) {
    *reason = "it has no such alternative";
    return 0;
  }
  if (is_product(*problem)) return accept_product(*problem, reason);
  const ls_operation operation = problem->layers->operation;
  if ((operation == LS_MATMUL || operation == LS_RECURRENT) && !suits_the_tile(input_of(*problem))) {
    *reason = "its input is empty, or has rows of more than 16,777,216 elements";
    return 0;
  }
  const Family family = family_of(operation);
  if (family.prepare == nullptr) {
    *reason = "it has no kernel for this operation";
    return 0;
  }
  family.arrange(*problem);
  return 1;
}

/// Spares every kernel the case of an output without elements.
class Nothing : public kit::Kernel {
 public:
  Nothing() { name = "nothing"; }
  void run(const ls_buffers& /*buffers*/, int /*phase*/, int64_t /*first_item*/, int64_t /*end_item*/) const override {}
};

KernelPointer prepare(const ls_problem& problem) {
  const int last_output = problem.layers->output_count - 1;
  if (kit::element_count(output_of(problem, last_output)) == 0) return std::make_unique<Nothing>();
  if (is_product(problem)) return prepare_product(problem);
  return family_of(problem.layers->operation).prepare(problem);
}

}  // namespace
}  // namespace layerscope::cpu

const ls_plugin* layerscope_plugin() {
  return layerscope::kit::make_plugin<layerscope::cpu::accept, layerscope::cpu::prepare>("cpu");
}
