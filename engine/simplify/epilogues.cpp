#include <cmath>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

bool can_take_residual(const Rewriter& graph, ValueId value) {
  Layer* host = graph.private_producer(value);
  return product_weights(host) != nullptr && host->inputs.size() == 1 && !is_activated(*host);
}

}  // namespace

void fuse_residual(Rewriter& graph, Layer& layer) {
  const auto* sum = operation_of<op::Elementwise>(&layer);
  if (sum == nullptr || sum->kind != op::Elementwise::Kind::Add) return;
  ValueId product = layer.inputs[0];
  ValueId residual = layer.inputs[1];
  if (can_take_residual(graph, residual) &&
      (!can_take_residual(graph, product) || graph.is_ready_before(product, residual))) {
    std::swap(product, residual);
  }
  if (!can_take_residual(graph, product) || graph.shape(product) != graph.shape(residual)) return;
  if (graph.value(residual).constant) return;

  // The product moves to the sum's place, where both of its inputs are ready.
  Layer& host = *graph.producer(product);
  *activation_of(host) = sum->activation;
  layer.name = host.name;
  layer.kind = host.kind;
  layer.operation = std::move(host.operation);
  graph.rewire(layer, {host.inputs[0], residual});
}

void fuse_activation(Rewriter& graph, Layer& layer) {
  const auto* activate = operation_of<op::Activate>(&layer);
  if (activate == nullptr) return;
  if (!is_activated(layer)) return graph.bypass(layer, layer.inputs[0]);
  Layer* host = graph.private_producer(layer.inputs[0]);
  if (host == nullptr || activation_of(*host) == nullptr || is_activated(*host)) return;
  *activation_of(*host) = activate->activation;
  graph.absorb(*host, layer);
}

void fuse_clamp_on_grid(Rewriter& graph, Layer& layer) {
  if (!is_activate(&layer, Activation::Kind::Clamp) || graph.reads(layer.inputs[0]) != 1) return;
  const Activation clamp = *activation_of(layer);
  const Format& format = graph.value(layer.inputs[0]).given_format;
  const auto is_kept = [&](float bound) { return std::isinf(bound) || holds_exactly(format, bound); };
  if (format != graph.value(layer.outputs[0]).given_format || !is_kept(clamp.alpha) || !is_kept(clamp.beta)) return;
  Layer* host = graph.producer(layer.inputs[0]);
  if (host == nullptr || activation_of(*host) == nullptr || is_activated(*host)) return;
  *activation_of(*host) = clamp;
  graph.absorb(*host, layer);
}

}  // namespace layerscope::simplification
