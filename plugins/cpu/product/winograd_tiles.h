#pragma once

#include <cstdint>

#include "product/convolution.h"
#include "product/tile.h"

/// The transforms of single Winograd tiles. A tile has side × side outputs and (side + 2)² points.
namespace layerscope::cpu {

/// How much too large the transforms, whose matrices are scaled to whole numbers, leave a result.
constexpr int winograd_gain(int side) { return side == 2 ? 4 : 576; }

/// What is added to a point of a tile of bytes to keep it unsigned. Only the sum of the inner four needs nothing.
inline int32_t byte_point_shift(int64_t point) { return point == 5 ? 0 : 128; }

/// Reads `channels` channels of the tile's pixels and writes each point's, `pitch` bytes apart, in whole vectors.
using InputTransform = void (*)(const uint8_t* const* pixels, int64_t channels, uint8_t* points, int64_t pitch);
/// Null if there is none from that element.
InputTransform input_transform(int side, ls_element input, ls_element operand);

/// From [point][width] sums to rows of [pixel][width], `row_pitch` words apart. Integers get their `bias`,
/// which is given times winograd_gain, modulo 2³².
using OutputTransform = void (*)(const uint32_t* points, int64_t width, const int32_t* bias, uint32_t* rows,
                                 int64_t row_pitch);
OutputTransform output_transform(int side, bool integer);

/// From [channel][tap] weights to [point][channel], `pitch` floats apart, in whole vectors. For float layers it also
/// removes the transforms' gain.
void transform_filter(int side, bool integer, const float* weights, int64_t channels, float* points, int64_t pitch);

}  // namespace layerscope::cpu
