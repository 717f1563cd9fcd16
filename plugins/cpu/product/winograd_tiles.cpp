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

template <int kSide, ls_element kInput, ls_element kOperand>
HWY_FLATTEN void transform_tile_input(const uint8_t* const* pixels, int64_t channels, uint8_t* points, int64_t pitch) {
  using Lane = Stored<kOperand>;
  constexpr int kPoints = kSide + 2;
  for (int64_t channel = 0; channel < channels; channel += kLanesOf<Lane>) {
    transform_square<kPoints>(
        [=](int row, int column) { return load_operands<kInput, kOperand>(pixels[row * kPoints + column], channel); },
        [](const auto& line) { return transform_input(line); },
        [=](int row, int column, Vector<Lane> value) {
          const int point = row * kPoints + column;
          if constexpr (kOperand == LS_U8) value += splat(static_cast<uint8_t>(byte_point_shift(point)));
          store(value, reinterpret_cast<Lane*>(points + point * pitch) + channel);
        });
  }
}

/// The sums wrap on their way, but only the total has to fit: the odd part of the gain has an inverse modulo 2³².
template <int kSide>
HWY_INLINE Ints without_gain(Ints sums) {
  constexpr int32_t kInverseOfNine = 0x38E38E39;
  static_assert(winograd_gain(2) == 1 << 2 && winograd_gain(4) == 9 << 6 && 9U * kInverseOfNine == 1);
  return kSide == 2 ? hn::ShiftRight<2>(sums) : hn::ShiftRight<6>(sums * splat(kInverseOfNine));
}

template <int kSide, typename Lane>
HWY_FLATTEN void transform_tile_output(const uint32_t* points, int64_t width, const int32_t* bias, uint32_t* rows,
                                       int64_t row_pitch) {
  constexpr int kPoints = kSide + 2;
  for (int64_t channel = 0; channel < width; channel += kLanes) {
    const Lane* from = reinterpret_cast<const Lane*>(points) + channel;
    Lane* to = reinterpret_cast<Lane*>(rows) + channel;
    transform_square<kPoints>([=](int row, int column) { return load(from + (row * kPoints + column) * width); },
                              [](const auto& line) { return transform_output(line); },
                              [=](int row, int column, Vector<Lane> value) {
                                if constexpr (std::is_integral_v<Lane>)
                                  value = without_gain<kSide>(value + load(bias + channel));
                                store(value, to + row * row_pitch + column * width);
                              });
  }
}

template <int kSide>
HWY_FLATTEN void transform_filter_of(bool integer, const float* weights, int64_t channels, float* points,
                                     int64_t pitch) {
  const Floats factor = splat(integer ? 1.0F : 1.0F / winograd_gain(kSide));
  const Ints starts = hn::Iota(kInts, 0) * splat(9);
  for (int64_t channel = 0; channel < channels; channel += kLanes) {
    transform_square<3>(
        [=](int row, int column) { return hn::GatherIndex(kFloats, weights + channel * 9 + row * 3 + column, starts); },
        [](const auto& line) { return transform_weights<kSide>(line); },
        [=](int row, int column, Floats value) {
          store(value * factor, points + (row * (kSide + 2) + column) * pitch + channel);
        });
  }
}

template <int kSide>
InputTransform input_transform_of(ls_element input, ls_element operand) {
  if (operand == LS_F32 && input == LS_F32) return transform_tile_input<kSide, LS_F32, LS_F32>;
  if (operand == LS_F32 && input == LS_BF16) return transform_tile_input<kSide, LS_BF16, LS_F32>;
  if (operand == LS_F32 && input == LS_F16) return transform_tile_input<kSide, LS_F16, LS_F32>;
  if (operand == LS_I16 && input == LS_U8) return transform_tile_input<kSide, LS_U8, LS_I16>;
  if (operand == LS_I16 && input == LS_I16) return transform_tile_input<kSide, LS_I16, LS_I16>;
  return kSide == 2 && operand == LS_U8 && input == LS_U8 ? transform_tile_input<2, LS_U8, LS_U8> : nullptr;
}

}  // namespace

InputTransform input_transform(int side, ls_element input, ls_element operand) {
  return side == 2 ? input_transform_of<2>(input, operand) : input_transform_of<4>(input, operand);
}

OutputTransform output_transform(int side, bool integer) {
  if (integer) return side == 2 ? transform_tile_output<2, int32_t> : transform_tile_output<4, int32_t>;
  return side == 2 ? transform_tile_output<2, float> : transform_tile_output<4, float>;
}

void transform_filter(int side, bool integer, const float* weights, int64_t channels, float* points, int64_t pitch) {
  (side == 2 ? transform_filter_of<2> : transform_filter_of<4>)(integer, weights, channels, points, pitch);
}

}  // namespace layerscope::cpu
