#pragma once

#include "base/problem.h"
#include "product/convolution.h"

namespace layerscope::cpu {

/// One filter for each channel, over one or two axes, padded with zeros. Other grouped layers run as direct ones.
bool is_depthwise(const Convolution& convolution);

/// Whether `first` is a pointwise or a first convolution that can be computed slice by slice inside the depthwise
/// `second`.
bool can_expand_into(const Convolution& first, const Convolution& second);

/// `expansion` is null, or the layer before it that `can_expand_into` allows.
KernelPointer make_depthwise(const Convolution& convolution, const Convolution* expansion);

}  // namespace layerscope::cpu
