#include <algorithm>
#include <cmath>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

/// Quantised rows keep their codes and take the factor into their scales. Half-precision rows cannot take one.
std::optional<op::Weights> scaled_rows(const op::Weights& weights, const std::vector<float>& factors) {
  if (all_equal(factors, 1)) return weights;
  const Format& old = weights.given_format;
  if (!old.has_codes() && old.encoding != Encoding::Float32) return std::nullopt;

  Tensor tensor = *weights.tensor;
  const int64_t rows = tensor.shape[0];
  const int64_t length = std::ssize(tensor.values) / rows;
  Format format = old;
  if (old.has_codes()) {
    format.scales.resize(factors.size() > 1 ? rows : old.scales.size());
    format.zeros.resize(format.scales.size(), old.zeros[0]);
    for (int64_t row = 0; row < std::ssize(format.scales); ++row) {
      format.scales[row] = old.scale(row) * entry(factors, row);
      if (!std::isnormal(format.scales[row])) return std::nullopt;
    }
  }
  for (int64_t row = 0; row < rows; ++row) {
    const float factor = entry(factors, row);
    for (float& weight : std::span(tensor.values).subspan(row * length, length)) {
      weight = old.has_codes() ? format.real_of(old.code_of(weight, row), row) : weight * factor;
    }
  }
  if (!all_finite(tensor.values)) return std::nullopt;
  return op::Weights{std::make_shared<const Tensor>(std::move(tensor)), std::move(format)};
}

template <typename Product>
bool fold_into_product(Product& product, const op::ScaleShift& affine) {
  std::optional<op::Weights> weights = scaled_rows(product.weights, affine.scale);
  if (!weights) return false;
  product.weights = std::move(*weights);
  if (!all_equal(affine.shift, 0)) product.bias.resize(product.weights.tensor->shape[0], 0);
  for (size_t row = 0; row < product.bias.size(); ++row) {
    product.bias[row] =
        static_cast<float>(double{product.bias[row]} * entry(affine.scale, row) + entry(affine.shift, row));
  }
  product.activation = affine.activation;
  return true;
}

/// Has `host` apply the scale and shift to its own result, if it can.
bool fold_into(const Rewriter& graph, Layer* host, const op::ScaleShift& affine) {
  if (product_weights(host) == nullptr || is_activated(*host)) return false;
  const bool has_residual = host->inputs.size() > 1;
  if (has_residual && !all_equal(affine.scale, 1)) return false;
  auto* dense = operation_of<op::Dense>(host);
  const int64_t channel_axis = dense != nullptr ? std::ssize(graph.shape(host->outputs[0])) - 1 : 1;
  if (affine.scale.size() > 1 && affine.axis != channel_axis) return false;
  return dense != nullptr ? fold_into_product(*dense, affine)
                          : fold_into_product(std::get<op::Convolution>(host->operation), affine);
}

}  // namespace

void fold_scale_shift(Rewriter& graph, Layer& layer) {
  const auto* affine = operation_of<op::ScaleShift>(&layer);
  Layer* host = graph.private_producer(layer.inputs[0]);
  if (affine != nullptr && fold_into(graph, host, *affine)) graph.absorb(*host, layer);
}

void threshold_before_pool(Rewriter& graph, Layer& layer) {
  const auto* affine = operation_of<op::ScaleShift>(&layer);
  const Format& format = graph.value(layer.outputs[0]).given_format;
  Layer* pool = graph.private_producer(layer.inputs[0]);
  if (affine == nullptr || is_activated(layer) || format.encoding != Encoding::Sign) return;
  if (operation_of<op::Pool>(pool) == nullptr || !carried_format(graph, *pool, format)) return;
  // A negative scale would turn the maximum into a minimum.
  if (!std::ranges::all_of(affine->scale, [](float scale) { return scale > 0; })) return;
  Layer* host = graph.private_producer(pool->inputs[0]);
  if (operation_of<op::Convolution>(host) == nullptr || !fold_into(graph, host, *affine)) return;
  graph.value(pool->inputs[0]).given_format = format;
  move_sources(layer.sources, host->sources);
  graph.absorb(*pool, layer);
}

}  // namespace layerscope::simplification
