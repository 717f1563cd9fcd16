#include "product/winograd_tiles.h"

#include "base/elements.h"
#include "product/winograd_transforms.h"

namespace layerscope::cpu {
namespace {

template <ls_element kInput, ls_element kOperand>
HWY_INLINE Vector<Stored<kOperand>> load_operands(const uint8_t* pixel, int64_t channel) {
  const auto* from = reinterpret_cast<const Stored<kInput>*>(pixel) + channel;
  if constexpr (kInput == kOperand) {
    return load(from);
  } else if constexpr (kOperand == LS_F32) {
    return load_elements<kInput>(from);
  } else {
    return hn::PromoteTo(Tag<int16_t>(), hn::LoadU(hn::Rebind<uint8_t, Tag<int16_t>>(), from));
  }
}

template <int kRows, int kColumns, ls_element kInput, ls_element kOperand>
HWY_FLATTEN void transform_tile_input(const uint8_t* const* pixels, int64_t channels, uint8_t* points, int64_t pitch) {
  using Lane = Stored<kOperand>;
  const auto along_axis = [](const auto& line) { return transform_input(line); };
  for (int64_t channel = 0; channel < channels; channel += kLanesOf<Lane>) {
    transform_rectangle<kRows, kColumns>(
        [=](int row, int column) { return load_operands<kInput, kOperand>(pixels[row * kColumns + column], channel); },
        along_axis, along_axis,
        [=](int row, int column, Vector<Lane> value) {
          const int point = row * kColumns + column;
          if constexpr (kOperand == LS_U8) value += splat(static_cast<uint8_t>(byte_point_shift(point)));
          store(value, reinterpret_cast<Lane*>(points + point * pitch) + channel);
        });
  }
}

/// The sums wrap on their way, but only the total has to fit: the odd part of the gain has an inverse modulo 2³².
template <int kGain>
HWY_INLINE Ints without_gain(Ints sums) {
  constexpr int32_t kInverseOfNine = 0x38E38E39;
  static_assert((kGain == 1 << 2 || kGain == 9 << 6) && 9U * kInverseOfNine == 1);
  return kGain == 4 ? hn::ShiftRight<2>(sums) : hn::ShiftRight<6>(sums * splat(kInverseOfNine));
}

template <TileShape kShape, typename Lane>
HWY_FLATTEN void transform_tile_output(const uint32_t* points, int64_t width, const int32_t* bias, uint32_t* rows,
                                       int64_t row_pitch) {
  for (int64_t channel = 0; channel < width; channel += kLanes) {
    const Lane* from = reinterpret_cast<const Lane*>(points) + channel;
    Lane* to = reinterpret_cast<Lane*>(rows) + channel;
    transform_rectangle<kShape.point_rows(), kShape.point_columns()>(
        [=](int row, int column) { return load(from + (row * kShape.point_columns() + column) * width); },
        [](const auto& line) { return transform_output<kShape.height>(line); },
        [](const auto& line) { return transform_output<kShape.width>(line); },
        [=](int row, int column, Vector<Lane> value) {
          if constexpr (std::is_integral_v<Lane>) value = without_gain<kShape.gain()>(value + load(bias + channel));
          store(value, to + row * row_pitch + column * width);
        });
  }
}

template <TileShape kShape>
HWY_FLATTEN void transform_filter_of(bool integer, const float* weights, int64_t channels, float* points,
                                     int64_t pitch) {
  constexpr int kTaps = kShape.kernel * kShape.kernel;
  const Floats factor = splat(integer ? 1.0F : 1.0F / kShape.gain());
  const Ints starts = hn::Iota(kInts, 0) * splat(kTaps);
  for (int64_t channel = 0; channel < channels; channel += kLanes) {
    transform_rectangle<kShape.kernel, kShape.kernel>(
        [=](int row, int column) {
          return hn::GatherIndex(kFloats, weights + channel * kTaps + row * kShape.kernel + column, starts);
        },
        [](const auto& line) { return transform_weights<kShape.point_rows()>(line); },
        [](const auto& line) { return transform_weights<kShape.point_columns()>(line); },
        [=](int row, int column, Floats value) {
          store(value * factor, points + (row * kShape.point_columns() + column) * pitch + channel);
        });
  }
}

template <int kRows, int kColumns>
InputTransform input_transform_of(ls_element input, ls_element operand) {
  if (operand == LS_F32 && input == LS_F32) return transform_tile_input<kRows, kColumns, LS_F32, LS_F32>;
  if (operand == LS_F32 && input == LS_BF16) return transform_tile_input<kRows, kColumns, LS_BF16, LS_F32>;
  if (operand == LS_F32 && input == LS_F16) return transform_tile_input<kRows, kColumns, LS_F16, LS_F32>;
  if constexpr (kRows == kColumns) {
    if (operand == LS_I16 && input == LS_U8) return transform_tile_input<kRows, kColumns, LS_U8, LS_I16>;
    if (operand == LS_I16 && input == LS_I16) return transform_tile_input<kRows, kColumns, LS_I16, LS_I16>;
  }
  return kRows == 4 && operand == LS_U8 && input == LS_U8 ? transform_tile_input<4, 4, LS_U8, LS_U8> : nullptr;
}

}  // namespace

InputTransform input_transform(TileShape shape, ls_element input, ls_element operand) {
  if (shape == kSmallTile) return input_transform_of<4, 4>(input, operand);
  return shape == kTallTile ? input_transform_of<6, 4>(input, operand) : input_transform_of<6, 6>(input, operand);
}

OutputTransform output_transform(TileShape shape, bool integer) {
  if (integer)
    return shape == kSmallTile ? transform_tile_output<kSmallTile, int32_t>
                               : transform_tile_output<kLargeTile, int32_t>;
  if (shape == kSmallTile) return transform_tile_output<kSmallTile, float>;
  if (shape == kTallTile) return transform_tile_output<kTallTile, float>;
  if (shape == kLargeTile) return transform_tile_output<kLargeTile, float>;
  return shape == kTileOf4x4Kernel ? transform_tile_output<kTileOf4x4Kernel, float>
                                   : transform_tile_output<kTileOf5x5Kernel, float>;
}

void transform_filter(TileShape shape, bool integer, const float* weights, int64_t channels, float* points,
                      int64_t pitch) {
  auto transform = transform_filter_of<kLargeTile>;
  if (shape == kSmallTile) transform = transform_filter_of<kSmallTile>;
  if (shape == kTallTile) transform = transform_filter_of<kTallTile>;
  if (shape == kTileOf4x4Kernel) transform = transform_filter_of<kTileOf4x4Kernel>;
  if (shape == kTileOf5x5Kernel) transform = transform_filter_of<kTileOf5x5Kernel>;
  transform(integer, weights, channels, points, pitch);
}

}  // namespace layerscope::cpu
