#pragma once

#include "base/problem.h"

/// The kernels that take one layer. Each `prepare_…` needs the layouts that one of the `arrange_…` sets.
namespace layerscope::cpu {

void arrange_nothing(const ls_problem& problem);
void arrange_like_input(const ls_problem& problem);
void arrange_plain(const ls_problem& problem);
void arrange_channels_last(const ls_problem& problem);
/// All tensors take the layout that most of the input has, unless theirs is the same in memory.
void arrange_by_majority(const ls_problem& problem);
/// Keeps the input's layout if the layer's axes are neighbours in it.
void arrange_for_axes(const ls_problem& problem);
/// Keeps the innermost axis innermost if a layout allows it.
void arrange_remap(const ls_problem& problem);

KernelPointer prepare_activate(const ls_problem& problem);
KernelPointer prepare_concat(const ls_problem& problem);
KernelPointer prepare_convert(const ls_problem& problem);
KernelPointer prepare_elementwise(const ls_problem& problem);
KernelPointer prepare_gather(const ls_problem& problem);
KernelPointer prepare_interpolate(const ls_problem& problem);
KernelPointer prepare_layer_norm(const ls_problem& problem);
KernelPointer prepare_lrn(const ls_problem& problem);
KernelPointer prepare_pool(const ls_problem& problem);
KernelPointer prepare_reduce(const ls_problem& problem);
KernelPointer prepare_remap(const ls_problem& problem);
KernelPointer prepare_reshape(const ls_problem& problem);
KernelPointer prepare_scale_shift(const ls_problem& problem);
KernelPointer prepare_softmax(const ls_problem& problem);

// Special cases of those, which give null where they do not apply.

/// An activation, scaling or element-wise operation from packed bits to packed bits.
KernelPointer prepare_bit_logic(const ls_problem& problem);
/// The product of narrow elements, which are input `operand`, with a gate for each image and channel.
KernelPointer prepare_channel_product(const ls_problem& problem, int operand);
/// Scaling and shifting narrow elements by channel, and perhaps a clamp.
KernelPointer prepare_channel_affine(const ls_problem& problem);
/// A concatenation or remap that moves packed bits in whole words.
KernelPointer prepare_bits_as_bytes(const ls_problem& problem);
/// A sum, mean or maximum over outer axes, as in global pooling.
KernelPointer prepare_column_reduction(const ls_problem& problem);

}  // namespace layerscope::cpu
