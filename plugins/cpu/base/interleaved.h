#pragma once

#include <array>
#include <functional>

#include "base/vector_math.h"

/// Four vectors that pass through each operation together. A processor looks only a few dozen operations ahead, so a
/// long formula waits for its own results unless independent ones alternate with it in the instruction stream.
namespace layerscope::cpu {

inline constexpr int kInterleaved = 4;

template <typename V>
struct Interleaved {
  V parts[kInterleaved];
};

template <typename Operation, typename... V>
HWY_INLINE auto for_parts(Operation operation, const Interleaved<V>&... operands) {
  using Result = decltype(operation(operands.parts[0]...));
  return Interleaved<Result>{{operation(operands.parts[0]...), operation(operands.parts[1]...),
                              operation(operands.parts[2]...), operation(operands.parts[3]...)}};
}

using FourFloats = Interleaved<Floats>;

HWY_INLINE FourFloats operator+(const FourFloats& a, const FourFloats& b) { return for_parts(std::plus(), a, b); }
HWY_INLINE FourFloats operator-(const FourFloats& a, const FourFloats& b) { return for_parts(std::minus(), a, b); }
HWY_INLINE FourFloats operator*(const FourFloats& a, const FourFloats& b) { return for_parts(std::multiplies(), a, b); }
HWY_INLINE FourFloats operator/(const FourFloats& a, const FourFloats& b) { return for_parts(std::divides(), a, b); }

/// VectorMath for them. Functions that use it need HWY_FLATTEN.
struct InterleavedMath {
  using Value = FourFloats;
  using Mask = Interleaved<FloatMask>;

  HWY_INLINE static Value constant(float value) { return {{splat(value), splat(value), splat(value), splat(value)}}; }

#define LAYERSCOPE_FOR_PARTS(name)                                                           \
  template <typename... Operands>                                                            \
  HWY_INLINE static auto name(const Operands&... operands) {                                 \
    return for_parts([](auto... parts) { return VectorMath::name(parts...); }, operands...); \
  }
  LAYERSCOPE_FOR_PARTS(less)
  LAYERSCOPE_FOR_PARTS(less_or_equal)
  LAYERSCOPE_FOR_PARTS(equal)
  LAYERSCOPE_FOR_PARTS(select)
  LAYERSCOPE_FOR_PARTS(min)
  LAYERSCOPE_FOR_PARTS(max)
  LAYERSCOPE_FOR_PARTS(abs)
  LAYERSCOPE_FOR_PARTS(abs_up_to)
  LAYERSCOPE_FOR_PARTS(copy_sign)
  LAYERSCOPE_FOR_PARTS(sqrt)
  LAYERSCOPE_FOR_PARTS(floor)
  LAYERSCOPE_FOR_PARTS(ceil)
  LAYERSCOPE_FOR_PARTS(multiply_add)
  LAYERSCOPE_FOR_PARTS(round)
  LAYERSCOPE_FOR_PARTS(bit_and)
  LAYERSCOPE_FOR_PARTS(bit_or)
  LAYERSCOPE_FOR_PARTS(shift_left_23)
  LAYERSCOPE_FOR_PARTS(shift_right_23)
  LAYERSCOPE_FOR_PARTS(table_index)
#undef LAYERSCOPE_FOR_PARTS

  HWY_INLINE static Value look_up(const kit::Table& table, const Interleaved<Ints>& indices) {
    return for_parts([&table](Ints index) { return VectorMath::look_up(table, index); }, indices);
  }
};

}  // namespace layerscope::cpu
