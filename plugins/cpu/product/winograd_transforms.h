#pragma once

#include <array>

#include "base/simd.h"

/// Winograd's F(m, 3) along one axis, for m = 2 and 4. The matrices are scaled to whole numbers, so integers pass
/// through them exactly.
namespace layerscope::cpu {

/// x × kFactor + y. Integer lanes wrap.
template <int kFactor, typename V>
HWY_INLINE V scale_add(V x, V y) {
  using Lane = hn::TFromV<V>;
  if constexpr (std::is_floating_point_v<Lane>) {
    return hn::MulAdd(x, splat<Lane>(kFactor), y);
  } else if constexpr (kFactor < 0) {
    return y - scale_add<-kFactor>(x, splat<Lane>(0));
  } else if constexpr (kFactor == 1) {
    return x + y;
  } else {
    return scale_add<kFactor / 2>(x + x, kFactor % 2 == 0 ? y : x + y);
  }
}

template <typename V>
HWY_INLINE std::array<V, 4> transform_input(const std::array<V, 4>& d) {
  return {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]};
}

template <typename V>
HWY_INLINE std::array<V, 6> transform_input(const std::array<V, 6>& d) {
  const V even_far = scale_add<-4>(d[2], d[4]);
  const V odd_far = scale_add<-4>(d[1], d[3]);
  const V even_near = d[4] - d[2];
  const V odd_near = d[3] - d[1];
  return {scale_add<4>(d[0] - d[2], even_near),
          even_far + odd_far,
          even_far - odd_far,
          scale_add<2>(odd_near, even_near),
          scale_add<-2>(odd_near, even_near),
          scale_add<-4>(odd_near, d[5] - d[3])};
}

template <typename V>
HWY_INLINE std::array<V, 2> transform_output(const std::array<V, 4>& m) {
  return {scale_add<2>(m[0], m[1] + m[2]), scale_add<-2>(m[3], m[1] - m[2])};
}

template <typename V>
HWY_INLINE std::array<V, 4> transform_output(const std::array<V, 6>& m) {
  const V near_sum = m[1] + m[2];
  const V near_difference = m[1] - m[2];
  const V far_sum = m[3] + m[4];
  const V far_difference = m[3] - m[4];
  return {m[0] + near_sum + far_sum, scale_add<2>(far_difference, near_difference), scale_add<4>(far_sum, near_sum),
          scale_add<4>(scale_add<2>(far_difference, m[5]), near_difference)};
}

template <int kOutputs>
HWY_INLINE std::array<Floats, kOutputs + 2> transform_weights(const std::array<Floats, 3>& g) {
  const Floats outer = g[0] + g[2];
  if constexpr (kOutputs == 2) {
    return {g[0], outer + g[1], outer - g[1], g[2]};
  } else {
    const Floats far = scale_add<4>(g[2], g[0]);
    return {g[0] * splat(6.0F),      (outer + g[1]) * splat(-4.0F), (outer - g[1]) * splat(-4.0F),
            scale_add<2>(g[1], far), scale_add<-2>(g[1], far),      g[2] * splat(6.0F)};
  }
}

/// Applies `transform` down the columns and then along the rows of the square that `read(row, column)` gives.
template <int kFrom, typename Read, typename Transform, typename Write>
HWY_INLINE void transform_square(Read read, Transform transform, Write write) {
  using Line = std::array<decltype(read(0, 0)), kFrom>;
  constexpr int kTo = std::tuple_size_v<decltype(transform(Line()))>;
  std::array<Line, kTo> rows;
#pragma GCC unroll 6
  for (int column = 0; column < kFrom; ++column) {
    Line line;
#pragma GCC unroll 6
    for (int row = 0; row < kFrom; ++row) line[row] = read(row, column);
    const auto transformed = transform(line);
#pragma GCC unroll 6
    for (int row = 0; row < kTo; ++row) rows[row][column] = transformed[row];
  }
#pragma GCC unroll 6
  for (int row = 0; row < kTo; ++row) {
    const auto transformed = transform(rows[row]);
#pragma GCC unroll 6
    for (int column = 0; column < kTo; ++column) write(row, column, transformed[column]);
  }
}

}  // namespace layerscope::cpu
