#include <algorithm>

#include "engine/simplify/patterns.h"
#include "engine/simplify/rules.h"

namespace layerscope::simplification {
namespace {

/// A clamp, then an affine map of its range onto [0, 1].
void join_clamp_and_scale(Rewriter& graph, Layer& layer) {
  const std::optional<Affine> after = affine_of(&layer);
  Layer* before = graph.private_producer(layer.inputs[0]);
  if (!after || !is_activate(before, Activation::Kind::Clamp)) return;
  const Activation clamp = *activation_of(*before);
  if (!is_near(after->scale * clamp.alpha + after->shift, 0)) return;
  if (!is_near(after->scale * clamp.beta + after->shift, 1) || after->scale < 0) return;
  become_activate(layer,
                  {Activation::Kind::HardSigmoid, static_cast<float>(after->scale), static_cast<float>(after->shift)},
                  "hard sigmoid");
  graph.rewire(layer, before->inputs);
}

/// An affine map, then a hard sigmoid or a clamp to [0, 1].
void join_scale_and_clamp(Rewriter& graph, Layer& layer) {
  const auto* activate = operation_of<op::Activate>(&layer);
  const std::optional<Affine> before = affine_of(graph.private_producer(layer.inputs[0]));
  if (activate == nullptr || !before) return;
  Activation gate = activate->activation;
  if (gate == Activation{Activation::Kind::Clamp, 0, 1}) gate = {Activation::Kind::HardSigmoid, 1, 0};
  if (gate.kind != Activation::Kind::HardSigmoid) return;
  gate.beta = static_cast<float>(gate.alpha * before->shift + gate.beta);
  gate.alpha = static_cast<float>(gate.alpha * before->scale);
  become_activate(layer, gate, "hard sigmoid");
  graph.rewire(layer, {before->input});
}

}  // namespace

void merge_clamps(Rewriter& graph, Layer& layer) {
  if (!is_activate(&layer, Activation::Kind::Clamp)) return;
  Layer* before = graph.private_producer(layer.inputs[0]);
  if (!is_activate(before, Activation::Kind::Clamp)) return;
  const Activation first = *activation_of(*before);
  const Activation second = *activation_of(layer);
  const Activation both{Activation::Kind::Clamp, std::max(first.alpha, second.alpha),
                        std::min(first.beta, second.beta)};
  if (both.alpha > both.beta) return;
  become_activate(layer, both, "clip");
  graph.rewire(layer, before->inputs);
}

void find_hard_sigmoid(Rewriter& graph, Layer& layer) {
  join_clamp_and_scale(graph, layer);
  join_scale_and_clamp(graph, layer);
}

void find_binarisation(Rewriter& graph, Layer& layer) {
  if (!is_activate(&layer, Activation::Kind::Sign) || is_rounded(graph.value(layer.outputs[0]))) return;
  const std::optional<Affine> nudge = affine_of(graph.exact_producer(layer.inputs[0]));
  // −1 has to stay below zero while 0 rises above it.
  if (!nudge || !(nudge->shift > 0 && nudge->shift < nudge->scale)) return;
  Layer* inner = graph.exact_producer(nudge->input);
  if (!is_activate(inner, Activation::Kind::Sign)) return;
  layer.operation = op::Convert{};
  layer.kind = "binarise";
  graph.value(layer.outputs[0]).given_format = Format::sign({1});
  graph.rewire(layer, inner->inputs);
}

}  // namespace layerscope::simplification
