#pragma once

#include <array>

#include "base/simd.h"

/// Winograd's F(m, r) along one axis, over m + r − 1 points: 0, ±1 and ∞ for F(2, 3), and with ±2 for F(4, 3), F(3, 4)
/// and F(2, 5). The matrices are scaled to whole numbers, so integers pass through them exactly.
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

template <int kOutputs, typename V>
HWY_INLINE std::array<V, kOutputs> transform_output(const std::array<V, 4>& m) {
  return {scale_add<2>(m[0], m[1] + m[2]), scale_add<-2>(m[3], m[1] - m[2])};
}

template <int kOutputs, typename V>
HWY_INLINE std::array<V, kOutputs> transform_output(const std::array<V, 6>& m) {
  const V near_sum = m[1] + m[2];
  const V near_difference = m[1] - m[2];
  const V far_sum = m[3] + m[4];
  const V far_difference = m[3] - m[4];
  const V first = m[0] + near_sum + far_sum;
  if constexpr (kOutputs == 2) {
    return {first, scale_add<2>(scale_add<2>(m[5], far_difference), near_difference)};
  } else if constexpr (kOutputs == 3) {
    return {first, scale_add<2>(far_difference, near_difference), scale_add<4>(far_sum + m[5], near_sum)};
  } else {
    return {first, scale_add<2>(far_difference, near_difference), scale_add<4>(far_sum, near_sum),
            scale_add<4>(scale_add<2>(far_difference, m[5]), near_difference)};
  }
}

/// Evaluates the taps as a polynomial at each point.
template <int kPoints, size_t kTaps>
HWY_INLINE std::array<Floats, kPoints> transform_weights(const std::array<Floats, kTaps>& g) {
  std::array<Floats, 2> near{g[0], g[1]};  // the even and the odd powers, at 1
  std::array<Floats, 2> far{g[0], g[1] + g[1]};
#pragma GCC unroll 3
  for (size_t tap = 2; tap < kTaps; ++tap) {
    near[tap % 2] += g[tap];
    far[tap % 2] = hn::MulAdd(g[tap], splat(static_cast<float>(1 << tap)), far[tap % 2]);
  }
  if constexpr (kPoints == 4) {
    return {g[0], near[0] + near[1], near[0] - near[1], g.back()};
  } else {
    return {g[0] * splat(6.0F),
            (near[0] + near[1]) * splat(-4.0F),
            (near[0] - near[1]) * splat(-4.0F),
            far[0] + far[1],
            far[0] - far[1],
            g.back() * splat(6.0F)};
  }
}

/// Applies `down` to the columns and then `across` to the rows of the rectangle that `read(row, column)` gives.
template <int kRows, int kColumns, typename Read, typename Down, typename Across, typename Write>
HWY_INLINE void transform_rectangle(Read read, Down down, Across across, Write write) {
  using V = decltype(read(0, 0));
  constexpr int kNewRows = std::tuple_size_v<decltype(down(std::array<V, kRows>()))>;
  constexpr int kNewColumns = std::tuple_size_v<decltype(across(std::array<V, kColumns>()))>;
  std::array<std::array<V, kColumns>, kNewRows> rows;
#pragma GCC unroll 6
  for (int column = 0; column < kColumns; ++column) {
    std::array<V, kRows> line;
#pragma GCC unroll 6
    for (int row = 0; row < kRows; ++row) line[row] = read(row, column);
    const auto transformed = down(line);
#pragma GCC unroll 6
    for (int row = 0; row < kNewRows; ++row) rows[row][column] = transformed[row];
  }
#pragma GCC unroll 6
  for (int row = 0; row < kNewRows; ++row) {
    const auto transformed = across(rows[row]);
#pragma GCC unroll 6
    for (int column = 0; column < kNewColumns; ++column) write(row, column, transformed[column]);
  }
}

}  // namespace layerscope::cpu
