#pragma once

#include <functional>

#include "base/problem.h"
#include "product/convolution.h"

/// A strided convolution is one of stride 1 over a picture whose pixels each hold a square of stride × stride pixels:
/// 7×7 by 2 becomes 4×4, and 11×11 by 4 becomes 3×3. That opens first layers to Winograd's method.
namespace layerscope::cpu {

bool suits_space_to_depth(const Convolution& convolution);

/// Puts the rearranging before the kernel that `make_kernel` gives for the layer in that form; null if it gives none.
KernelPointer through_space_to_depth(const Convolution& convolution,
                                     const std::function<KernelPointer(const Convolution& deep)>& make_kernel);

}  // namespace layerscope::cpu
