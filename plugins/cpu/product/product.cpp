#include "product/product.h"

#include "product/depthwise.h"
#include "product/direct.h"
#include "product/drivers.h"
#include "product/kernel_sequence.h"

namespace layerscope::cpu {
namespace {

void arrange_channels_innermost(const ls_problem& problem, const ls_layer& layer) {
  const ls_layout layout = layer.operation == LS_DENSE ? LS_PLAIN : LS_CHANNELS_LAST;
  for (int input = reads_planes(problem, layer) ? 1 : 0; input < layer.input_count; ++input) {
    problem.tensors[layer.inputs[input]].layout = layout;
  }
  problem.tensors[layer.outputs[0]].layout = layout;
}

bool starts_inverted_bottleneck(const ls_problem& problem) {
  if (problem.layer_count < 2) return false;
  const ls_layer& first = problem.layers[0];
  const ls_layer& second = problem.layers[1];
  const auto is_ordinary = [](const ls_layer& layer) {
    return layer.operation == LS_CONVOLUTION && layer.as.convolution.transposed == 0;
  };
  return is_ordinary(first) && is_ordinary(second) && second.input_count == 1 &&
         can_expand_into(convolutions_of(problem, first)[0], convolutions_of(problem, second)[0]);
}

/// Whether the layer's own type is missing from the arithmetic, so that it saves memory but no time.
bool is_emulated(const Convolution& convolution) {
  const ls_weight_encoding weights = convolution.product.weights.encoding;
  return weights == LS_WEIGHTS_F16 || (weights == LS_WEIGHTS_BF16 && !has_bf16_dot());
}

KernelPointer make_kernel(const ls_problem& problem, const std::vector<Convolution>& parts) {
  const Convolution& first = parts[0];
  if (problem.layer_count == 2) return make_depthwise(convolutions_of(problem, problem.layers[1])[0], &first);
  const bool transposed = !first.dense && problem.layers->as.convolution.transposed != 0;
  if (!transposed && is_depthwise(first)) return make_depthwise(first, nullptr);

  const WeightBounds bounds = bounds_of(first);
  const Arithmetic arithmetic = choose_arithmetic(first, bounds);
  if (!transposed) return make_driver(static_cast<Driver>(problem.variant), first, bounds, arithmetic);
  auto sequence = std::make_unique<KernelSequence>();
  for (const Convolution& part : parts) sequence->append(make_direct(part, bounds, arithmetic));
  sequence->name = "transposed " + sequence->name;
  return sequence;
}

}  // namespace

int32_t product_variants(const ls_problem& problem) {
  const ls_layer& layer = problem.layers[0];
  const bool has_drivers = layer.operation == LS_DENSE ||
                           (layer.as.convolution.transposed == 0 && !is_depthwise(convolutions_of(problem, layer)[0]));
  return has_drivers ? static_cast<int32_t>(Driver::Sparse) : 0;
}

int32_t accept_product(const ls_problem& problem, const char** reason) {
  arrange_channels_innermost(problem, problem.layers[0]);
  if (!std::ranges::all_of(convolutions_of(problem, problem.layers[0]), fits_direct)) {
    *reason = "its window spans more than a gigabyte of input";
    return 0;
  }
  if (problem.variant > 0 || !starts_inverted_bottleneck(problem)) return 1;
  arrange_channels_innermost(problem, problem.layers[1]);
  return 2;
}

KernelPointer prepare_product(const ls_problem& problem) {
  const std::vector<Convolution> parts = convolutions_of(problem, problem.layers[0]);
  KernelPointer kernel = make_kernel(problem, parts);
  kernel->emulated = is_emulated(parts[0]);
  return kernel;
}

}  // namespace layerscope::cpu
