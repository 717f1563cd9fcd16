#pragma once

#include "engine/simplify/rewriter.h"

/// The rules, grouped by the file that holds them. simplify.cpp gives their order.
namespace layerscope::simplification {

// movements.cpp
void merge_reshapes(Rewriter& graph, Layer& layer);
void merge_remaps(Rewriter& graph, Layer& layer);
/// A transpose that moves only axes of size 1 moves no data.
void reshape_in_place_of_transpose(Rewriter& graph, Layer& layer);

// sink_transposes.cpp
/// Moves transposes past element-wise layers and concatenations, towards the transposes that undo them.
void sink_transposes(Rewriter& graph, Layer& layer);

// constant_operands.cpp
/// Turns arithmetic with a per-channel constant into a ScaleShift, and Min, Max and the like into an Activate.
Rule lower_constant_operands(const Graph& graph);

// scale_shifts.cpp
void merge_scale_shifts(Rewriter& graph, Layer& layer);
/// An average times the size of its window is a sum.
void find_sum_pool(Rewriter& graph, Layer& layer);

// spelled_activations.cpp
void merge_clamps(Rewriter& graph, Layer& layer);
void find_hard_sigmoid(Rewriter& graph, Layer& layer);
/// Sign(Sign(x) + c) is a Convert to one bit.
void find_binarisation(Rewriter& graph, Layer& layer);

// spelled_rounding.cpp
/// Divide, round, add, quantise with a scale of 1, subtract, multiply: how files give each channel its own scale.
void find_spelled_rounding(Rewriter& graph, Layer& layer);

// gated_activations.cpp
/// x · gate(x): SiLU, hard-swish and both forms of GELU.
void find_gated_activation(Rewriter& graph, Layer& layer);

// layer_norm.cpp
void find_layer_norm(Rewriter& graph, Layer& layer);
void fold_layer_norm_gain(Rewriter& graph, Layer& layer);

// formats.cpp
/// Drops a Convert that changes nothing, or that repeats another of the same value.
Rule drop_repeated_converts();
void inherit_format(Rewriter& graph, Layer& layer);
void fold_convert(Rewriter& graph, Layer& layer);
void find_sign_weights(Rewriter& graph, Layer& layer);

// fold_padding.cpp
void fold_padding(Rewriter& graph, Layer& layer);
/// The same for a border that repeats or reflects the edge.
void fold_border(Rewriter& graph, Layer& layer);

// fold_scale_shift.cpp
void fold_scale_shift(Rewriter& graph, Layer& layer);
/// Max pool → batch norm → sign becomes a threshold in the convolution before the pool, and a pool of bits.
void threshold_before_pool(Rewriter& graph, Layer& layer);

// epilogues.cpp
void fuse_residual(Rewriter& graph, Layer& layer);
void fuse_activation(Rewriter& graph, Layer& layer);
/// A clamp between two roundings to one format, at bounds that the format holds, may as well come before the first.
void fuse_clamp_on_grid(Rewriter& graph, Layer& layer);

}  // namespace layerscope::simplification
