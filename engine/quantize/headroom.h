#pragma once

#include "engine/graph/graph.h"
#include "engine/quantize/precision.h"

/// How fx16 shares the 31 bits of a sum between a layer's weights and its input, so that no input can overflow it.
namespace layerscope {

/// Whether Winograd's F(2×2, 3×3) can compute the layer.
bool suits_winograd(const Layer& layer);

/// The high bits that the layer's fx16 input leaves unused: as the precision says; else none if it sets fraction bits
/// by hand; else what makes the sums fit.
int headroom_of(const Layer& layer, const Precision& precision);

/// The most fraction bits for fx16 weights with which the sums fit, given the width of the input's codes.
int weight_fraction_bits_within(const Layer& layer, int input_bits);

}  // namespace layerscope
