#pragma once

#include <cstdint>

#include "product/convolution.h"
#include "product/tile.h"

/// The transforms of single Winograd tiles.
namespace layerscope::cpu {

/// A tile of height × width outputs of a square kernel. Each axis has 4 or 6 points.
struct TileShape {
  int kernel;
  int height;
  int width;

  constexpr int point_rows() const { return height + kernel - 1; }
  constexpr int point_columns() const { return width + kernel - 1; }
  constexpr int64_t points() const { return int64_t{point_rows()} * point_columns(); }
  /// How much too large the transforms, whose matrices are scaled to whole numbers, leave a result.
  constexpr int gain() const { return (point_rows() == 4 ? 2 : 24) * (point_columns() == 4 ? 2 : 24); }

  bool operator==(const TileShape&) const = default;
};

inline constexpr TileShape kSmallTile{3, 2, 2};
inline constexpr TileShape kLargeTile{3, 4, 4};
/// These three are only for floats.
inline constexpr TileShape kTallTile{3, 4, 2};
inline constexpr TileShape kTileOf4x4Kernel{4, 3, 3};
inline constexpr TileShape kTileOf5x5Kernel{5, 2, 2};

/// What is added to a point of a tile of bytes to keep it unsigned. Only the sum of the inner four needs nothing.
inline int32_t byte_point_shift(int64_t point) { return point == 5 ? 0 : 128; }

/// Reads `channels` channels of the tile's pixels and writes each point's, `pitch` bytes apart, in whole vectors.
using InputTransform = void (*)(const uint8_t* const* pixels, int64_t channels, uint8_t* points, int64_t pitch);
/// Null if there is none from that element.
InputTransform input_transform(TileShape shape, ls_element input, ls_element operand);

/// From [point][width] sums to rows of [pixel][width], `row_pitch` words apart. Integers get their `bias`,
/// which is given times the gain, modulo 2³².
using OutputTransform = void (*)(const uint32_t* points, int64_t width, const int32_t* bias, uint32_t* rows,
                                 int64_t row_pitch);
OutputTransform output_transform(TileShape shape, bool integer);

/// From [channel][tap] weights to [point][channel], `pitch` floats apart, in whole vectors. For float layers it also
/// removes the transforms' gain.
void transform_filter(TileShape shape, bool integer, const float* weights, int64_t channels, float* points,
                      int64_t pitch);

}  // namespace layerscope::cpu
