#pragma once

#include <layerscope/elementary.h>

#include <array>

/// SiLU without a division, as max(x, 0) + tail(|x|), where tail(t) = −t / (1 + exp(t)) is a polynomial from a table.
/// The table has four pieces for each doubling of t + 1, so the bits of that float choose the piece.
namespace layerscope::kit {
namespace detail {

constexpr double exp_by_series(double x) {
  double term = 1;
  double sum = 1;
  for (int order = 1; order < 80; ++order) sum += term *= x / order;
  return sum;
}

/// The polynomial that meets the tail at five or three Chebyshev nodes. The first piece is exact at 0 instead, so that
/// small inputs keep their relative accuracy.
template <int kDegree>
constexpr std::array<double, kDegree + 1> fit_tail(double start, double width) {
  static_assert(kDegree == 2 || kDegree == 4);
  constexpr std::array<double, 5> kNodes = kDegree == 2 ? std::array<double, 5>{0.067, 0.5, 0.933}
                                                        : std::array<double, 5>{0.0245, 0.206, 0.5, 0.794, 0.9755};
  std::array<double, kDegree + 1> nodes{};
  for (int node = 0; node <= kDegree; ++node) nodes[node] = node == 0 && start == 0 ? 0 : start + width * kNodes[node];
  std::array<double, kDegree + 1> coefficients{};
  for (int node = 0; node <= kDegree; ++node) {
    std::array<double, kDegree + 1> lagrange{-nodes[node] / (1 + exp_by_series(nodes[node]))};
    for (int other = 0; other <= kDegree; ++other) {
      for (int power = kDegree; power >= 0 && other != node; --power) {
        lagrange[power] =
            ((power > 0 ? lagrange[power - 1] : 0) - nodes[other] * lagrange[power]) / (nodes[node] - nodes[other]);
      }
    }
    for (int power = 0; power <= kDegree; ++power) coefficients[power] += lagrange[power];
  }
  return coefficients;
}

template <int kDegree>
inline constexpr std::array<Table, kDegree + 1> kSiluTail = [] {
  std::array<Table, kDegree + 1> tables{};
  for (int piece = 0; piece < 16; ++piece) {
    const double width = (1 << piece / 4) / 4.0;
    const auto coefficients = fit_tail<kDegree>(width * (4 + piece % 4) - 1, width);
    // The exponent field of 1.0 ends in 3.
    for (int power = 0; power <= kDegree; ++power)
      tables[power][(12 + piece) % 16] = static_cast<float>(coefficients[power]);
  }
  return tables;
}();

}  // namespace detail

/// Within 4e-4 at degree 2, and 6e-6 at degree 4.
template <int kDegree, typename M>
LS_INLINE typename M::Value tabulated_silu(typename M::Value x) {
  auto size = M::constant(14.99F);
  if constexpr (requires { M::abs_up_to(size, x); }) {
    size = M::abs_up_to(size, x);
  } else {
    size = M::min(size, M::abs(x));
  }
  auto piece = M::table_index(size + M::constant(1));
  auto tail = M::look_up(detail::kSiluTail<kDegree>[kDegree], piece);
#pragma GCC unroll 4
  for (int power = kDegree - 1; power >= 0; --power) {
    tail = M::multiply_add(tail, size, M::look_up(detail::kSiluTail<kDegree>[power], piece));
  }
  return M::max(M::constant(0), x) + tail;
}

}  // namespace layerscope::kit
